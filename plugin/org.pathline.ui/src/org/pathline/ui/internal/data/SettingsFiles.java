package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.Abilities;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.ChosenEvent;
import org.pathline.core.PathlineException;
import org.pathline.core.StreamlineFiles;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.FileChoice;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;

/** Reads and writes settings in the background, for a dialog: as Pathline keeps them, and as Streamline does. */
final class SettingsFiles {
    private static final int MOST_NAMED = 8;

    /** Work on a file, which gives what to do next on the user interface's thread. */
    private interface Work {
        Runnable run() throws PathlineException;
    }

    private final Control owner;
    private final StreamlineFiles.Kind kind;
    private final Supplier<CaptureSettings> edited;

    /** With the kind CONFIGURATION, only the counters are read and written. */
    SettingsFiles(Control owner, StreamlineFiles.Kind kind, Supplier<CaptureSettings> edited) {
        this.owner = owner;
        this.kind = kind;
        this.edited = edited;
    }

    private boolean isForCounters() {
        return kind == StreamlineFiles.Kind.CONFIGURATION;
    }

    /** Of a configuration.xml, which often names the counters of every core there is, only the offered are taken. */
    void addImportButton(Composite parent, Predicate<ChosenEvent> isOffered, Consumer<CaptureSettings> onRead) {
        Consumer<Path> take = file -> {
            if (file.toString().toLowerCase(Locale.ROOT).endsWith(".xml")) {
                readStreamline(file, isOffered, onRead);
            } else {
                read(file, onRead);
            }
        };
        Fields.button(parent, Messages.get("configuration.import"),
                () -> FileChoice.toOpen(owner.getShell(), Messages.get("configuration.import.title")).ifPresent(take))
                .setToolTipText(isForCounters() ? Messages.get("configuration.import.counters")
                        : Messages.get("configuration.import.options"));
    }

    Button addExportButton(Composite parent, Supplier<String> name) {
        String xml = kind.name().toLowerCase(Locale.ROOT) + ".xml";
        return Fields.menuButton(parent, Messages.get("configuration.export"), menu -> {
            menu.add(Actions.push(Messages.get("configuration.export.own"), null,
                    () -> chooseNew(name.get() + CaptureSettings.FILE_SUFFIX)
                            .ifPresent(file -> write(file, () -> {}))));
            menu.add(Actions.push(Messages.get("configuration.export.streamline", xml), null,
                    () -> chooseNew(xml).ifPresent(this::writeStreamline)));
        });
    }

    private Optional<Path> chooseNew(String name) {
        return FileChoice.toSave(owner.getShell(), Messages.get("configuration.export.title"), name);
    }

    void read(Path file, Consumer<CaptureSettings> onRead) {
        start(Messages.get("configuration.unread"), () -> {
            CaptureSettings loaded = CaptureSettings.load(file);
            return () -> onRead.accept(isForCounters() ? edited.get().with(Key.EVENT, loaded.all(Key.EVENT)) : loaded);
        });
    }

    void write(Path file, Runnable onWritten) {
        CaptureSettings settings =
                isForCounters() ? CaptureSettings.DEFAULT.with(edited.get(), List.of(Key.EVENT)) : edited.get();
        start(Messages.get("configuration.unwritten"), () -> {
            settings.save(file);
            return onWritten;
        });
    }

    private void readStreamline(Path file, Predicate<ChosenEvent> isOffered, Consumer<CaptureSettings> onRead) {
        CaptureSettings present = edited.get();
        start(Messages.get("configuration.unread"), () -> {
            StreamlineFiles.Imported imported =
                    StreamlineFiles.read(file, present, Abilities.assumed(present).isGatord());
            if (imported.kind() != kind) {
                throw new PathlineException(PathlineException.Code.FORMAT,
                        isForCounters() ? Messages.get("configuration.holdsOptions", file)
                                : Messages.get("configuration.holdsCounters", file),
                        Messages.get("configuration.otherKind.remedy",
                                isForCounters() ? Messages.get("options.title") : Messages.get("counters.title")));
            }
            return () -> {
                Map<Boolean, List<String>> events = imported.settings().all(Key.EVENT).stream()
                        .collect(Collectors.partitioningBy(event -> isOffered.test(ChosenEvent.of(event))));
                onRead.accept(imported.settings().with(Key.EVENT, events.get(true)));
                List<String> notes = new ArrayList<>(imported.notes());
                if (!events.get(false).isEmpty()) {
                    notes.add(Messages.get("configuration.lacking", abridge(events.get(false), ", ")));
                }
                tell(Messages.get("configuration.imported"), notes);
            };
        });
    }

    private void writeStreamline(Path file) {
        CaptureSettings settings = edited.get();
        start(Messages.get("configuration.unwritten"), () -> {
            List<String> notes = StreamlineFiles.write(settings, kind, file);
            return () -> tell(Messages.get("configuration.exported"), notes);
        });
    }

    private static String abridge(List<String> texts, String between) {
        return texts.stream().limit(MOST_NAMED).map(Formats::printable).collect(Collectors.joining(between))
                + (texts.size() > MOST_NAMED ? between + Messages.get("configuration.more", texts.size() - MOST_NAMED)
                        : "");
    }

    private void tell(String title, List<String> notes) {
        if (!notes.isEmpty()) {
            MessageDialog.openInformation(owner.getShell(), title,
                    Formats.withoutMnemonics(abridge(notes.stream().map(Hint::sentence).toList(), "\n\n")));
        }
    }

    private void start(String failureTitle, Work work) {
        Jobs.start(Messages.get("configuration.job"), () -> {
            try {
                Runnable next = work.run();
                Activator.later(() -> {
                    if (!owner.isDisposed()) {
                        next.run();
                    }
                });
            } catch (PathlineException e) {
                Errors.show(failureTitle, e);
            }
        });
    }
}
