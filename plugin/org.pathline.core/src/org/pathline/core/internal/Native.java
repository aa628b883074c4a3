package org.pathline.core.internal;

import java.io.IOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

import org.eclipse.core.runtime.FileLocator;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.Version;
import org.pathline.core.AnalysisRequest;
import org.pathline.core.CaptureRequest;
import org.pathline.core.Comparison;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.TaskEvent;

/**
 * The JNI library, whose side is in jni/. The methods can only be reached through {@link #get},
 * which loads the library and keeps the user interface's thread out.
 */
public final class Native {
    private static final Native INSTANCE = new Native();
    private static volatile Thread forbiddenThread;
    private static Path program;

    private Native() {
    }

    /** Makes every native call from this thread an error, because any of them may block. */
    public static void forbid(Thread thread) {
        forbiddenThread = thread;
    }

    static void checkThread() {
        if (Thread.currentThread() == forbiddenThread) {
            throw new IllegalStateException("Native call on the user interface's thread");
        }
    }

    public static Native get() throws PathlineException {
        checkThread();
        load();
        return INSTANCE;
    }

    private static synchronized void load() throws PathlineException {
        if (program != null) {
            return;
        }
        Bundle bundle = FrameworkUtil.getBundle(Native.class);
        try {
            System.loadLibrary("pathline-jni");
            String version = decode(INSTANCE.version());
            Version expected = new Version(version);
            Version actual = bundle.getVersion();
            if (!expected.equals(new Version(actual.getMajor(), actual.getMinor(), actual.getMicro()))) {
                throw new IOException("it has version " + version + ", not " + actual);
            }
            program = unpackPrograms(bundle).resolve("pathline");
        } catch (UnsatisfiedLinkError | IOException e) {
            throw LoadFailure.explain(e);
        }
    }

    private static Path unpackPrograms(Bundle bundle) throws IOException {
        URL entry = FileLocator.find(bundle, new org.eclipse.core.runtime.Path("bin"));
        if (entry == null) {
            throw new IOException("its programs are missing");
        }
        Path folder = Path.of(FileLocator.toFileURL(entry).getPath());
        try (Stream<Path> programs = Files.list(folder)) {
            // A jar does not keep the run bits.
            programs.map(Path::toFile).filter(file -> !file.canExecute()).forEach(file -> file.setExecutable(true));
        }
        return folder;
    }

    /** The path of the command that does the work of tasks. */
    public String program() {
        return program.toString();
    }

    public static String decode(byte[] text) {
        return Texts.decode(text, 0, text.length);
    }

    /** Called from C. */
    static byte[] encode(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private native byte[] version();

    public native void close(long handle);

    /** How many native objects are alive, for finding leaks. */
    public native int countHandles();

    public native long startCapture(CaptureRequest request, String program) throws PathlineException;

    public native long askTarget(CaptureRequest request, int question, String program, long cancel)
            throws PathlineException;

    public native long discoverTargets(String[] addresses, boolean withAdb, long cancel) throws PathlineException;

    public native long importSettings(String path, boolean isForGatord) throws PathlineException;

    public native long exportSettings(CaptureRequest request, int kind, String path) throws PathlineException;

    public native long listSnippets() throws PathlineException;

    public native long loadConfiguration(String path) throws PathlineException;

    public native void saveConfiguration(CaptureRequest request, String path) throws PathlineException;

    public native long startAnalysis(AnalysisRequest request, String program) throws PathlineException;

    public native TaskEvent pollTask(long task, int timeoutMs) throws PathlineException;

    public native void endTask(long task, boolean keep) throws PathlineException;

    public native long createCancel() throws PathlineException;

    public native void requestCancel(long cancel) throws PathlineException;

    public native long openReport(String path) throws PathlineException;

    public native long listCatalog(String folder) throws PathlineException;

    public native long runQuery(long report, Query query, String program, long cancel) throws PathlineException;

    public native long compare(Comparison comparison, Query query, long cancel) throws PathlineException;

    public native void exportComparison(Comparison comparison, Query query, int format, String path, long cancel)
            throws PathlineException;

    public native void exportReport(long report, Query query, int format, String path, long cancel)
            throws PathlineException;

    public native int countRows(long table) throws PathlineException;

    public native int countColumns(long table) throws PathlineException;

    public native byte[] columnName(long table, int column) throws PathlineException;

    public native int columnFormat(long table, int column) throws PathlineException;

    public native void sortTable(long table, int column, boolean descending) throws PathlineException;

    public native void readIntegers(long table, int column, long[] cells) throws PathlineException;

    public native void readReals(long table, int column, double[] cells) throws PathlineException;

    public native byte[] readTexts(long table, int column, int[] ends) throws PathlineException;
}
