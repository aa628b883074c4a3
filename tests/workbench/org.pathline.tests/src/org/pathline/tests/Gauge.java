package org.pathline.tests;

import static org.junit.Assert.assertTrue;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

import org.eclipse.swt.graphics.Color;
import org.pathline.core.internal.Native;

/** Something that could leak, and how much of it there is now. */
enum Gauge {
    /** Counted by tests/tools/preload/block_counter.c. */
    NATIVE_BYTES(true, () -> ByteBuffer.wrap(Files.readAllBytes(Path.of(System.getenv("COUNTED_BLOCKS"))))
            .order(ByteOrder.nativeOrder()).getLong(Long.BYTES)),
    HANDLES(true, () -> (long) Native.get().countHandles()),
    PROCESSES(true, () -> ProcessHandle.current().descendants().count()),
    OPEN_REPORTS(true, () -> descriptors(target -> target.endsWith(".plr"))),
    /** Without the jars, which Eclipse opens when it first needs them. */
    DESCRIPTORS(false, () -> descriptors(target -> !target.endsWith(".jar"))),
    THREADS(false, Gauge::threads),
    GLOBAL_REFERENCES(false, Gauge::globalReferences),
    /** Images, fonts and the like, made since tracking began. A colour holds nothing. */
    SWT_RESOURCES(false, () -> Ui.get(() -> Arrays.stream(Ui.display().getDeviceData().objects)
            .filter(each -> !(each instanceof Color)).count())),
    /** Those that have been {@link #watch watched}, and that something still holds. */
    OBJECTS(false, Gauge::survivors);

    private static final List<WeakReference<Object>> WATCHED = new CopyOnWriteArrayList<>();
    /** Pools that grow and shrink by themselves, and the JVM's and GLib's own threads. */
    private static final Pattern POOLED = Pattern.compile("Worker-|ForkJoinPool|process reaper|C\\d Compiler|pool-");

    /** Whether only Pathline moves it. The platform adds a few to the others, whenever it likes. */
    final boolean isExact;
    private final Callable<Long> reading;

    Gauge(boolean isExact, Callable<Long> reading) {
        this.isExact = isExact;
        this.reading = reading;
    }

    long read() {
        FutureTask<Long> task = new FutureTask<>(reading);
        task.run();
        try {
            return task.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError(e);
        }
    }

    static void watch(Object object) {
        WATCHED.add(new WeakReference<>(object));
    }

    private static long survivors() {
        System.gc();
        return WATCHED.stream().filter(each -> each.get() != null).count();
    }

    private static long descriptors(Predicate<String> isCounted) {
        return Programs
                .run("find", "/proc/" + ProcessHandle.current().pid() + "/fd", "-ignore_readdir_race", "-printf",
                        "%l\\n")
                .lines().filter(isCounted).count();
    }

    /** A thread that C starts takes the name of a job's, so only the pooled threads that Java knows are left out. */
    private static long threads() {
        List<String> all =
                Programs.run("ps", "-L", "-o", "comm=", "-p", ProcessHandle.current().pid()).lines().toList();
        long workers = Thread.getAllStackTraces().keySet().stream().filter(each -> each.getName().startsWith("Worker-"))
                .count();
        return all.stream().filter(name -> name.startsWith("Worker-") || !POOLED.matcher(name).lookingAt()).count()
                - workers;
    }

    private static long globalReferences() throws JMException {
        Object dump = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "threadPrint", new Object[]{null}, new String[]{String[].class.getName()});
        Matcher count = Pattern.compile("JNI global refs: (\\d+)").matcher(dump.toString());
        assertTrue(count.find());
        return Long.parseLong(count.group(1));
    }
}
