package org.pathline.ui.internal.data;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** Zips of captures with their reports, and copies of recordings from elsewhere. Links are never followed. */
final class Archives {
    /** A capture is compressed already, and a report shrinks far less than this. */
    private static final long MOST_EXPANSION = 200;
    private static final long SMALL_BYTES = 64 << 20;
    private static final int MOST_ENTRIES = 100_000;

    private Archives() {
    }

    /** The zip appears whole, or not at all. */
    static void pack(List<Path> items, Path zip, IProgressMonitor monitor) throws IOException {
        Path partial = Files.createTempFile(zip.toAbsolutePath().getParent(), ".pathline-", ".part");
        try {
            try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(partial)))) {
                for (Path item : items) {
                    for (Path file : filesOf(item)) {
                        out.putNextEntry(new ZipEntry(item.getParent().relativize(file).toString()));
                        try (InputStream in = Files.newInputStream(file)) {
                            pour(in, out, Long.MAX_VALUE, monitor);
                        }
                    }
                }
            }
            Files.move(partial, zip, StandardCopyOption.REPLACE_EXISTING);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static List<Path> filesOf(Path item) throws IOException {
        try (Stream<Path> tree = Files.walk(item)) {
            return tree.filter(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)).sorted().toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Whether the zip is one that {@link #pack} makes. Any other is left to the analysis, as a zipped .apc. */
    static boolean isOwn(Path zip) throws IOException {
        try (ZipFile file = new ZipFile(zip.toFile(), StandardCharsets.ISO_8859_1)) {
            return file.stream().anyMatch(entry -> entry.getName().matches("[^/]+(\\.plr|\\.apc\\.zip|\\.plc/.*)"));
        }
    }

    static void unpack(Path zip, Path folder, IProgressMonitor monitor) throws IOException {
        long room = Math.max(SMALL_BYTES, MOST_EXPANSION * Files.size(zip));
        try (ZipFile file = new ZipFile(zip.toFile())) {
            if (file.size() > MOST_ENTRIES) {
                throw new IOException(Messages.get("files.tooLarge"));
            }
            for (ZipEntry entry : file.stream().filter(each -> !each.isDirectory()).toList()) {
                try (InputStream in = file.getInputStream(entry); OutputStream out = create(placeOf(entry, folder))) {
                    room -= pour(in, out, room, monitor);
                }
            }
        }
    }

    private static Path placeOf(ZipEntry entry, Path folder) throws IOException {
        Path place = folder.resolve(entry.getName().replace('\0', '_')).normalize();
        if (!place.startsWith(folder) || place.equals(folder)) {
            throw new IOException(Messages.get("files.outside", Formats.printable(entry.getName())));
        }
        return place;
    }

    static void copy(Path item, Path copy, IProgressMonitor monitor) throws IOException {
        Path real = item.toRealPath();
        for (Path file : filesOf(real)) {
            try (InputStream in = Files.newInputStream(file);
                    OutputStream out = create(copy.resolve(real.relativize(file)))) {
                pour(in, out, Long.MAX_VALUE, monitor);
            }
        }
    }

    /** Captures hold copies of stacks, so they are private to the user. */
    private static OutputStream create(Path file) throws IOException {
        Files.createDirectories(file.getParent(),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        return Files.newOutputStream(
                Files.createFile(file,
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))));
    }

    private static long pour(InputStream in, OutputStream out, long most, IProgressMonitor monitor) throws IOException {
        byte[] block = new byte[1 << 16];
        long total = 0;
        for (int size = in.read(block); size >= 0; size = in.read(block)) {
            total += size;
            if (monitor.isCanceled()) {
                throw new OperationCanceledException();
            }
            if (total > most) {
                throw new IOException(Messages.get("files.tooLarge"));
            }
            out.write(block, 0, size);
        }
        return total;
    }
}
