package org.pathline.ui.internal.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipException;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.editor.ReportEditor;

/** Imports, exports and renames captures, in the background. */
public final class FileJobs {
    /** Work on files. */
    private interface Work {
        void run(IProgressMonitor monitor) throws IOException;
    }

    private FileJobs() {
    }

    private static void start(String name, String failureTitle, String remedy, Work work) {
        new Job(name) {
            @Override
            protected IStatus run(IProgressMonitor monitor) {
                try {
                    work.run(monitor);
                } catch (IOException | InvalidPathException e) {
                    boolean isPlain = e.getClass() == IOException.class || e instanceof ZipException;
                    Errors.show(failureTitle, name + ": " + (isPlain ? e.getMessage() : e), remedy);
                } finally {
                    TaskJob.filesChanged();
                }
                return Status.OK_STATUS;
            }

            @Override
            public boolean belongsTo(Object family) {
                return family == Activator.JOB_FAMILY;
            }
        }.schedule();
    }

    /** Each report takes its bookmarks and charts along. */
    private static List<Path> withLayouts(List<Path> items) {
        return items.stream().flatMap(item -> Stream.of(item, Captures.layoutOf(item))).filter(Files::exists).toList();
    }

    public static void export(List<Path> items, Path zip) {
        start(Messages.get("files.exporting", zip.getFileName()), Messages.get("files.export.failed"),
                Messages.get("files.export.remedy"), monitor -> Archives.pack(withLayouts(items), zip, monitor));
    }

    /**
     * Copies a capture, a report or a zip into the workspace, under a name that is free, and opens it. Any other
     * recording, such as a perf.data, is analysed where it is.
     */
    public static void importFile(Path source) {
        String name = String.valueOf(source.getFileName());
        boolean isZip = name.endsWith(".zip") && Files.isRegularFile(source);
        if (!isZip && !Catalog.hasSuffix(source) || Captures.folder().equals(source.getParent())) {
            Captures.open(source);
            return;
        }
        start(Messages.get("files.importing", name), Messages.get("files.import.failed"),
                Messages.get("files.import.remedy"), monitor -> {
                    Path staging = Files.createTempDirectory(Files.createDirectories(Captures.folder()), ".import-");
                    try {
                        if (isZip && Archives.isOwn(source)) {
                            Archives.unpack(source, staging, monitor);
                        } else {
                            String copy = name.replaceFirst("(\\.apc)?\\.zip$", ".apc.zip");
                            for (Path item : withLayouts(List.of(source))) {
                                Archives.copy(item,
                                        staging.resolve(item == source ? copy : item.getFileName().toString()),
                                        monitor);
                            }
                        }
                        Path best = settle(staging);
                        Activator.later(() -> Captures.open(best));
                    } finally {
                        Captures.deleteTree(staging);
                    }
                });
    }

    /** Moves what has arrived among the captures, and gives what to open: a report, if there is one. */
    private static synchronized Path settle(Path staging) throws IOException {
        List<Path> items;
        try (Stream<Path> entries = Files.list(staging)) {
            items = entries.filter(Catalog::hasSuffix).sorted(Comparator.comparing(Catalog::isReport).reversed()
                    .thenComparing(Catalog::stem)).toList();
        }
        if (items.isEmpty()) {
            throw new IOException(Messages.get("files.empty"));
        }
        String ending =
                IntStream.iterate(1, number -> number + 1).mapToObj(number -> number == 1 ? "" : " (" + number + ")")
                        .filter(each -> items.stream()
                                .allMatch(item -> Catalog.isFree(Captures.folder(), Catalog.stem(item) + each)))
                        .findFirst().orElseThrow();
        Function<Path, Path> place =
                item -> Captures.folder().resolve(Catalog.renamed(item, Catalog.stem(item) + ending).getFileName());
        for (Path item : items) {
            move(item, place.apply(item));
        }
        return place.apply(items.get(0));
    }

    private static void move(Path from, Path to) throws IOException {
        Files.move(from, to);
        if (Files.exists(Captures.layoutOf(from))) {
            Files.move(Captures.layoutOf(from), Captures.layoutOf(to), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    /** From old paths to new ones. Reports that were open are opened again. */
    static void rename(Map<Path, Path> moves) {
        List<Path> open = moves.keySet().stream().filter(path -> !ReportEditor.showing(path).isEmpty()).toList();
        open.forEach(Captures::closeEditors);
        start(Messages.get("files.renaming"), Messages.get("files.rename.failed"), Messages.get("job.noFolder.remedy"),
                monitor -> {
                    for (Map.Entry<Path, Path> each : moves.entrySet()) {
                        move(each.getKey(), each.getValue());
                    }
                    Activator.later(() -> open.stream().map(moves::get).forEach(Captures::open));
                });
    }
}
