package org.pathline.ui.internal.data;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

import org.eclipse.jface.dialogs.InputDialog;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.window.Window;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.pathline.core.CaptureSettings;
import org.pathline.core.StreamlineFiles;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** A row of a form that loads, saves and shares named configurations. They are files in the workspace. */
final class ConfigurationBar {
    private final Combo names;
    private final Button save;
    private final Button delete;
    private final Button export;

    private final Consumer<CaptureSettings> onLoad;
    private final SettingsFiles files;

    ConfigurationBar(Composite form, Supplier<CaptureSettings> edited, Consumer<CaptureSettings> onLoad) {

        this.onLoad = onLoad;
        files = new SettingsFiles(form, StreamlineFiles.Kind.SESSION, edited);
        new Label(form, SWT.NONE).setText(Messages.get("configuration.label"));
        names = new Combo(form, SWT.READ_ONLY);
        names.setData("id", "configuration");
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(120, SWT.DEFAULT)
                .applyTo(names);
        names.addListener(SWT.Selection, event -> load());
        Composite buttons = Fields.group(form, 4);
        save = Fields.button(buttons, Messages.get("configuration.save"), this::save);
        delete = Fields.button(buttons, Messages.get("configuration.delete"), this::delete);
        files.addImportButton(buttons, event -> true, settings -> {
            list("");
            onLoad.accept(settings);
        });
        export = files.addExportButton(buttons, () -> chosen().isEmpty() ? "capture" : chosen());
        list(NextCapture.configuration());
    }

    static Path folder() {
        return Captures.folder().resolve("configurations");
    }

    private static Path fileOf(String name) {
        return folder().resolve(name + CaptureSettings.FILE_SUFFIX);
    }

    /** Empty for settings without a name. */
    String chosen() {
        return names.getSelectionIndex() > 0 ? names.getText() : "";
    }

    void allowSaving(boolean isAllowed) {
        save.setEnabled(isAllowed);
        export.setEnabled(isAllowed);
    }

    private void list(String chosen) {
        names.setItems(Messages.get("configuration.unnamed"));
        Arrays.stream(Objects.requireNonNullElse(folder().toFile().list(), new String[0]))
                .filter(name -> name.endsWith(CaptureSettings.FILE_SUFFIX)).sorted(String.CASE_INSENSITIVE_ORDER)
                .forEach(name -> names.add(name.substring(0, name.lastIndexOf('.'))));
        names.select(Math.max(0, names.indexOf(chosen)));
        delete.setEnabled(!chosen().isEmpty());
    }

    private void load() {
        delete.setEnabled(!chosen().isEmpty());
        if (!chosen().isEmpty()) {
            files.read(fileOf(chosen()), onLoad);
        }
    }

    private void save() {
        InputDialog dialog = new InputDialog(names.getShell(), Messages.get("configuration.save.title"),
                Messages.get("configuration.save.question"), chosen(),
                name -> Captures.isGoodName(name.strip()) ? null
                        : name.isBlank() ? "" : Messages.get("options.badName"));
        if (dialog.open() != Window.OK) {
            return;
        }
        String name = dialog.getValue().strip();
        if (name.equals(chosen()) || !Files.exists(fileOf(name))
                || confirm(Messages.get("configuration.save.title"), Messages.get("configuration.replace", name))) {
            folder().toFile().mkdirs();
            files.write(fileOf(name), () -> list(name));
        }
    }

    private void delete() {
        if (confirm(Messages.get("delete.title"), Messages.get("configuration.delete.question", chosen()))) {
            Captures.deleteTree(fileOf(chosen()));
            list("");
        }
    }

    private boolean confirm(String title, String question) {
        return MessageDialog.openConfirm(names.getShell(), title, Formats.withoutMnemonics(question));
    }
}
