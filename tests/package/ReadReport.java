import java.lang.reflect.Field;
import java.nio.file.Path;

import org.pathline.core.Cancellation;
import org.pathline.core.Query;
import org.pathline.core.Report;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.core.internal.Native;

/** ReadReport FRAGMENT REPORT: prints a report's functions through a fragment's JNI library, with no Eclipse. */
public final class ReadReport {
    private ReadReport() {
    }

    public static void main(String[] arguments) throws Exception {
        System.load(arguments[0] + "/lib/libpathline-jni.so");
        Field program = Native.class.getDeclaredField("program");
        program.setAccessible(true);
        program.set(null, Path.of(arguments[0], "bin/pathline"));
        try (Report report = new Report(Path.of(arguments[1]))) {
            for (Row row : report.query(new Query(View.FUNCTIONS), new Cancellation())) {
                System.out.println(row.text("function") + " " + row.integer("self"));
            }
        }
    }
}
