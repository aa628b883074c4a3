package org.pathline.debug.internal.launch;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.ILaunchShortcut;
import org.eclipse.jface.viewers.ISelection;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.jface.viewers.LabelProvider;
import org.eclipse.jface.window.Window;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.dialogs.ElementListSelectionDialog;
import org.eclipse.ui.handlers.HandlerUtil;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.Errors;

/** Profile As > Pathline. It uses a configuration that already runs the program, CDT's included, or makes one. */
public final class ProfileShortcut extends AbstractHandler implements ILaunchShortcut {
    @Override
    public Object execute(ExecutionEvent event) {
        if (HandlerUtil.getActivePart(event) instanceof IEditorPart editor) {
            launch(editor, ILaunchManager.PROFILE_MODE);
        } else {
            launch(HandlerUtil.getCurrentSelection(event), ILaunchManager.PROFILE_MODE);
        }
        return null;
    }

    @Override
    public void launch(ISelection selection, String mode) {
        if (selection instanceof IStructuredSelection structured) {
            launch(Adapters.adapt(structured.getFirstElement(), IResource.class));
        }
    }

    @Override
    public void launch(IEditorPart editor, String mode) {
        launch(Adapters.adapt(editor.getEditorInput(), IResource.class));
    }

    private static void launch(IResource resource) {
        List<IFile> programs = resource == null ? List.of() : Executables.of(resource);
        if (programs.isEmpty()) {
            Errors.show(Messages.get("shortcut.title"), Messages.get("shortcut.none"),
                    Messages.get("shortcut.none.remedy"));
            return;
        }
        choose(programs, file -> file.getProjectRelativePath().toString(), Messages.get("shortcut.program"))
                .flatMap(ProfileShortcut::configurationFor)
                .ifPresent(configuration -> DebugUITools.launch(configuration, ILaunchManager.PROFILE_MODE));
    }

    private static Optional<ILaunchConfiguration> configurationFor(IFile program) {
        List<ILaunchConfiguration> known =
                Configuration.running(program.getLocation().toFile().toPath(), ILaunchManager.PROFILE_MODE);
        if (!known.isEmpty()) {
            return choose(known, ILaunchConfiguration::getName, Messages.get("shortcut.configuration"));
        }
        ILaunchManager manager = DebugPlugin.getDefault().getLaunchManager();
        try {
            ILaunchConfigurationWorkingCopy fresh = manager.getLaunchConfigurationType(Keys.TYPE).newInstance(null,
                    manager.generateLaunchConfigurationName(program.getName()));
            Configuration.set(fresh, Keys.OWN.project(), program.getProject().getName());
            Configuration.set(fresh, Keys.OWN.program(), program.getProjectRelativePath().toString());
            fresh.setMappedResources(new IResource[]{program.getProject()});
            return Optional.of(fresh.doSave());
        } catch (CoreException e) {
            new Problem(e).show(Messages.get("shortcut.title"));
            return Optional.empty();
        }
    }

    /** Asks only if there are several. */
    static <T> Optional<T> choose(List<T> choices, Function<T, String> label, String question) {
        if (choices.size() == 1) {
            return Optional.of(choices.get(0));
        }
        ElementListSelectionDialog dialog = new ElementListSelectionDialog(
                PlatformUI.getWorkbench().getModalDialogShellProvider().getShell(),
                LabelProvider.createTextProvider(element -> label.apply(choices.get((Integer) element))));
        dialog.setTitle(Messages.get("shortcut.title"));
        dialog.setMessage(question);
        dialog.setElements(IntStream.range(0, choices.size()).boxed().toArray());
        return dialog.open() == Window.OK ? Optional.of(choices.get((Integer) dialog.getFirstResult()))
                : Optional.empty();
    }
}
