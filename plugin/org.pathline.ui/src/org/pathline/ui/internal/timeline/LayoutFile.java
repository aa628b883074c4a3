package org.pathline.ui.internal.timeline;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

import org.eclipse.core.runtime.ListenerList;
import org.eclipse.core.runtime.Platform;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Widget;
import org.osgi.framework.FrameworkUtil;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;

/** A layout and the file that keeps it. All who use one file share one layout, so that none undoes another's change. */
final class LayoutFile {
    static final String SUFFIX = ".layout";
    private static final long LARGEST_BYTES = 1 << 20;
    private static final Map<Path, LayoutFile> OPEN = new HashMap<>();
    /** What is still to be written. It is locked while a file is read or written. */
    private static final Map<Path, String> UNSAVED = new ConcurrentHashMap<>();

    private final Path path;
    private final ListenerList<Runnable> users = new ListenerList<>();
    private Layout layout;
    private String problem = "";
    private boolean isUnreadable;

    private LayoutFile(Path path) {
        this.path = path;
    }

    /** The listener hears when the layout has been read and when it changes, for as long as the owner lives. */
    static LayoutFile use(Path path, Widget owner, Runnable listener) {
        LayoutFile file = OPEN.computeIfAbsent(path, LayoutFile::new);
        if (file.users.isEmpty()) {
            file.load();
        }
        file.users.add(listener);
        owner.addListener(SWT.Dispose, event -> {
            file.users.remove(listener);
            if (file.users.isEmpty()) {
                OPEN.remove(path);
            }
        });
        return file;
    }

    /** Where the charts that the user has saved as snippets are. */
    static Path snippets() {
        return Platform.getStateLocation(FrameworkUtil.getBundle(LayoutFile.class)).append("snippets" + SUFFIX).toFile()
                .toPath();
    }

    private void load() {
        Jobs.start(Messages.get("layout.job"), () -> {
            try {
                Layout found = UNSAVED.containsKey(path) || Files.exists(path) ? read(path) : new Layout();
                Activator.later(() -> adopt(found, ""));
            } catch (IOException e) {
                Activator.later(() -> adopt(new Layout(), Messages.get("layout.unreadable", path, reason(e))));
            }
        });
    }

    private void adopt(Layout found, String newProblem) {
        layout = found;
        problem = newProblem;
        isUnreadable = !problem.isEmpty();
        users.forEach(Runnable::run);
    }

    /** Call in a job. */
    static Layout read(Path file) throws IOException {
        synchronized (UNSAVED) {
            String unsaved = UNSAVED.get(file);
            if (unsaved == null && (Files.size(file) > LARGEST_BYTES || !Files.isRegularFile(file))) {
                throw new IOException(Messages.get("layout.foreign"));
            }
            return LayoutText.read(unsaved != null ? unsaved : Files.readString(file));
        }
    }

    /** In a job, and whole or not at all. A failure is told on the user interface's thread. */
    static void write(Path file, Layout content, Consumer<String> onFailure) {
        UNSAVED.put(file, LayoutText.write(content));
        Jobs.start(Messages.get("layout.job"), () -> {
            synchronized (UNSAVED) {
                String text = UNSAVED.get(file);
                Path draft = file.resolveSibling("." + file.getFileName() + ".new");
                try {
                    if (text != null) {
                        Files.deleteIfExists(draft);
                        Files.write(draft, text.getBytes(StandardCharsets.UTF_8));
                        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                        UNSAVED.remove(file, text);
                    }
                } catch (IOException e) {
                    Activator.later(() -> onFailure.accept(Messages.get("layout.unwritable", file, reason(e))));
                }
            }
        });
    }

    static String reason(IOException error) {
        if (error instanceof java.nio.charset.CharacterCodingException) {
            return Messages.get("layout.encoding");
        }
        if (error instanceof java.nio.file.FileSystemException failure) {
            return Objects.toString(failure.getReason(),
                    error instanceof NoSuchFileException ? Messages.get("layout.missing")
                            : Messages.get("layout.denied"));
        }
        return error.getMessage();
    }

    /** Null until it has been read. */
    Layout layout() {
        return layout;
    }

    /** Why changes are not kept, or empty. */
    String problem() {
        return problem;
    }

    /** A file that could not be read is left as it is, since it may hold what the user wants back. */
    void save() {
        if (!isUnreadable) {
            problem = "";
            write(path, layout, failure -> {
                problem = failure;
                users.forEach(Runnable::run);
            });
        }
        users.forEach(Runnable::run);
    }
}
