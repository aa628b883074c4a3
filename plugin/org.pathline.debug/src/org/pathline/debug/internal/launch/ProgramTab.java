package org.pathline.debug.internal.launch;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.ui.AbstractLaunchConfigurationTab;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.StringVariableSelectionDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.window.Window;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.DirectoryDialog;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Group;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Text;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Icon;

/** What a launch runs. For a configuration of CDT's, it edits CDT's own attributes. */
final class ProgramTab extends AbstractLaunchConfigurationTab {
    private Text project;
    private Text program;
    private Text arguments;
    private Text folder;
    private Text remotePath;
    private Button copies;

    @Override
    public String getName() {
        return Messages.get("tab.program");
    }

    @Override
    public Image getImage() {
        return Icon.PROCESS.image();
    }

    @Override
    public void createControl(Composite parent) {
        Composite page = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().margins(10, 10).spacing(8, 10).applyTo(page);
        setControl(page);
        DebugBundle.setHelp(page, "launch");

        Composite form = section(page, Messages.get("tab.program.what"));
        project = field(form, Messages.get("tab.project"), Messages.get("tab.project.hint"));
        Fields.button(form, Messages.get("tab.choose"), this::chooseProject);
        program = field(form, Messages.get("tab.file"), Messages.get("tab.file.hint"));
        Fields.button(form, Messages.get("tab.choose"), this::chooseProgram);
        arguments = field(form, Messages.get("tab.arguments"), "");
        Fields.button(form, Messages.get("tab.variables"), this::insertVariable);
        folder = field(form, Messages.get("tab.folder"), Messages.get("tab.folder.hint"));
        Fields.button(form, Messages.get("tab.choose"),
                () -> Optional.ofNullable(new DirectoryDialog(getShell()).open()).ifPresent(folder::setText));

        Composite remote = section(page, Messages.get("tab.remote"));
        remotePath = field(remote, Messages.get("tab.remotePath"), Messages.get("tab.remotePath.hint"));
        ((GridData) remotePath.getLayoutData()).horizontalSpan = 2;
        copies = new Button(remote, SWT.CHECK);
        copies.setText(Messages.get("tab.copies"));
        GridDataFactory.swtDefaults().span(3, 1).applyTo(copies);
        copies.addListener(SWT.Selection, event -> updateLaunchConfigurationDialog());
    }

    private static Composite section(Composite page, String title) {
        Group group = new Group(page, SWT.NONE);
        group.setText(title);
        GridLayoutFactory.swtDefaults().numColumns(3).margins(8, 8).spacing(8, 8).applyTo(group);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(group);
        return group;
    }

    private Text field(Composite form, String title, String hint) {
        new Label(form, SWT.NONE).setText(title);
        Text text = new Text(form, SWT.BORDER);
        text.setMessage(hint);
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(300, SWT.DEFAULT)
                .applyTo(text);
        text.addListener(SWT.Modify, event -> scheduleUpdateJob());
        return text;
    }

    private static List<IProject> openProjects() {
        return Arrays.stream(ResourcesPlugin.getWorkspace().getRoot().getProjects()).filter(IProject::isOpen).toList();
    }

    private void chooseProject() {
        ProfileShortcut.choose(openProjects(), IProject::getName, Messages.get("tab.project.question"))
                .ifPresent(chosen -> project.setText(chosen.getName()));
    }

    /** Among the project's programs if it has any, and otherwise among all files. */
    private void chooseProgram() {
        List<IFile> programs = openProjects().stream().filter(each -> each.getName().equals(project.getText().strip()))
                .flatMap(each -> Executables.of(each).stream()).toList();
        Function<IFile, String> path = file -> file.getProjectRelativePath().toString();
        (programs.isEmpty() ? Optional.ofNullable(new FileDialog(getShell(), SWT.OPEN).open())
                : ProfileShortcut.choose(programs, path, Messages.get("shortcut.program")).map(path))
                .ifPresent(program::setText);
    }

    private void insertVariable() {
        StringVariableSelectionDialog dialog = new StringVariableSelectionDialog(getShell());
        if (dialog.open() == Window.OK) {
            arguments.insert(dialog.getVariableExpression());
        }
    }

    @Override
    public void setDefaults(ILaunchConfigurationWorkingCopy copy) {
        IResource selected = DebugUITools.getSelectedResource();
        if (selected == null || !selected.isAccessible() || selected.getProject() == null) {
            return;
        }
        List<IFile> programs = Executables.of(selected);
        read(copy).ifPresent(configuration -> {
            Configuration.set(copy, configuration.keys().project(), selected.getProject().getName());
            if (programs.size() == 1) {
                Configuration.set(copy, configuration.keys().program(),
                        programs.get(0).getProjectRelativePath().toString());
                copy.rename(getLaunchManager().generateLaunchConfigurationName(programs.get(0).getName()));
            }
        });
    }

    private Optional<Configuration> read(ILaunchConfiguration saved) {
        try {
            return Optional.of(new Configuration(saved));
        } catch (Problem problem) {
            setErrorMessage(problem.getMessage());
            return Optional.empty();
        }
    }

    private Map<String, Text> fields(Keys keys) {
        return Map.of(keys.project(), project, keys.program(), program, keys.arguments(), arguments, keys.folder(),
                folder);
    }

    @Override
    public void initializeFrom(ILaunchConfiguration saved) {
        read(saved).ifPresent(configuration -> {
            fields(configuration.keys()).forEach((key, field) -> field.setText(oneLine(configuration.text(key))));
            remotePath.setText(configuration.remotePath());
            copies.setSelection(configuration.copies());
        });
    }

    /** CDT's field for the arguments has several. */
    private static String oneLine(String text) {
        return text.replaceAll("\\R", " ");
    }

    /** Writes only what the user has changed, so that a look at a debugger's configuration leaves it as it was. */
    @Override
    public void performApply(ILaunchConfigurationWorkingCopy copy) {
        read(copy).ifPresent(configuration -> {
            fields(configuration.keys()).forEach((key, field) -> {
                if (!field.getText().equals(oneLine(configuration.text(key)))) {
                    Configuration.set(copy, key, field.getText().isEmpty() ? null : field.getText());
                }
            });
            if (!remotePath.getText().equals(configuration.remotePath())) {
                Configuration.set(copy, Keys.REMOTE_PATH, remotePath.getText());
            }
            if (copies.getSelection() != configuration.copies()) {
                Configuration.set(copy, Keys.COPIES, copies.getSelection());
            }
        });
    }

    @Override
    public boolean isValid(ILaunchConfiguration saved) {
        setErrorMessage(null);
        read(saved).ifPresent(configuration -> {
            String name = configuration.text(configuration.keys().project());
            if (!name.isBlank() && configuration.project().isEmpty()) {
                setErrorMessage(Messages.get("tab.noProject", name));
            } else if (configuration.text(configuration.keys().program()).isBlank()) {
                setErrorMessage(Messages.get("tab.noProgram"));
            }
        });
        return getErrorMessage() == null;
    }
}
