package org.pathline.ui.internal.export;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.SWTException;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.Cancellation;
import org.pathline.core.Catalog;
import org.pathline.core.FileNames;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Stored;

/** Asks what to export, and where to. */
public final class ExportDialog extends FormDialog {
    private static final String FOLDER = "folder";

    private final IDialogSettings settings = Stored.settings("export");
    private final String name;
    private final List<Choice> choices;
    private Choice chosen;
    private Text file;

    /** The name is offered as the file's. */
    public ExportDialog(Shell parent, String name, List<Choice> choices) {
        super(parent, Messages.get("export.title"), Messages.get("export.message"));
        this.name = name.replaceAll("[^\\p{L}\\p{N}._]+", "-");
        this.choices = choices;
        chosen = choices.get(0);
    }

    @Override
    protected void createForm(Composite form) {
        topLabel(form, Messages.get("export.format"));
        Composite list = new Composite(form, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(2).spacing(16, 2).extendedMargins(0, 0, 0, 10).applyTo(list);
        GridDataFactory.fillDefaults().span(2, 1).applyTo(list);
        for (Choice choice : choices) {
            Button button = new Button(list, SWT.RADIO);
            button.setText(choice.title());
            button.setSelection(choice == chosen);
            button.addListener(SWT.Selection, event -> {
                if (button.getSelection()) {
                    choose(choice);
                }
            });
            new Label(list, SWT.NONE).setText(choice.purpose());
        }
        String folder = settings.get(FOLDER) == null ? System.getProperty("user.home") : settings.get(FOLDER);
        file = field(form, Messages.get("export.file"), folder + "/" + name + chosen.suffix(), "");
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(300, SWT.DEFAULT)
                .applyTo(file);
        button(form, Messages.get("export.browse"), this::browse);
    }

    private void choose(Choice choice) {
        String text = file.getText();
        if (text.endsWith(chosen.suffix())) {
            file.setText(text.substring(0, text.length() - chosen.suffix().length()) + choice.suffix());
        }
        chosen = choice;
    }

    private void browse() {
        FileDialog dialog = new FileDialog(getShell(), SWT.SAVE);
        dialog.setText(Messages.get("export.title"));
        int slash = file.getText().lastIndexOf('/');
        dialog.setFilterPath(file.getText().substring(0, slash + 1));
        dialog.setFileName(file.getText().substring(slash + 1));
        String path = dialog.open();
        if (path != null) {
            file.setText(path);
        }
    }

    private Path path() {
        String text = file.getText().strip();
        return Path.of(System.getProperty("user.home")).resolve(text.startsWith("~/") ? text.substring(2) : text);
    }

    @Override
    protected String problem() {
        if (!FileNames.isUsable(file.getText())) {
            return Errors.describe(FileNames.refusal(file.getText()));
        }
        try {
            Path path = path();
            if (Files.isDirectory(path)) {
                return Messages.get("export.noName");
            }
            if (!Files.isDirectory(path.getParent())) {
                return Messages.get("export.noFolder", path.getParent());
            }
            return Catalog.hasSuffix(path) ? Messages.get("export.ownSuffix") : null;
        } catch (InvalidPathException e) {
            return Messages.get("export.noName");
        }
    }

    @Override
    protected void okPressed() {
        Path path = path();
        if (Files.exists(path) && !MessageDialog.openQuestion(getShell(), Messages.get("export.replace.title"),
                Formats.withoutMnemonics(Messages.get("export.replace", path)))) {
            return;
        }
        settings.put(FOLDER, path.getParent().toString());
        new ExportJob(chosen.writing().get(), path).schedule();
        super.okPressed();
    }

    /** Shows in the Progress view, where it can be cancelled. */
    private static final class ExportJob extends Job {
        private final Choice.Writing writing;
        private final Path path;
        private final Cancellation cancellation = new Cancellation();

        ExportJob(Choice.Writing writing, Path path) {
            super(Messages.get("export.job", path.getFileName()));
            this.writing = writing;
            this.path = path;
        }

        @Override
        protected IStatus run(IProgressMonitor monitor) {
            try {
                writing.write(path, cancellation);
            } catch (PathlineException e) {
                Errors.show(Messages.get("export.failed.title"), e);
            } catch (IOException | SWTException e) {
                Errors.show(Messages.get("export.failed.title"), Messages.get("export.failed", path, e),
                        Messages.get("export.remedy"));
            }
            return Status.OK_STATUS;
        }

        @Override
        protected void canceling() {
            cancellation.request();
        }

        @Override
        public boolean belongsTo(Object family) {
            return family == Activator.JOB_FAMILY;
        }
    }
}
