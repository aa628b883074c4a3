package org.pathline.tests;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.data.CaptureJob;
import org.pathline.ui.internal.editor.ReportEditor;

/** Starts three captures, and kills the JVM. test_killed.py runs it, and looks at what is left. */
public class KilledTest extends DialogTest {
    @Test
    public void dieInMidCapture() {
        CaptureSettings endless = demo(100_000_000);
        CaptureSettings ssh = Board.sshOptions(Path.of(System.getenv("BOARD_FOLDER")));
        List<CaptureJob> captures = Stream.of(endless.with(Key.NAME, "here"),
                endless.with(Key.NAME, "agent").with(Key.TARGET, System.getenv("AGENT")),
                endless.with(Key.NAME, "board").with(Key.TARGET, System.getenv("BOARD")).with(ssh,
                        List.of(Key.SSH_OPTION)))
                .map(CaptureJob::new).toList();
        captures.forEach(CaptureJob::start);
        for (CaptureJob capture : captures) {
            Ui.awaitTrue("the live view", () -> !ReportEditor.showing(capture.report()).isEmpty());
            long samples = Ui.await(() -> capture.progress().orElseThrow().samples(), count -> count > 200, "samples");
            System.out.println("test: seen " + capture.capture().getFileName() + " " + samples);
        }
        Programs.run("sh", "-c", "kill -KILL " + ProcessHandle.current().pid());
    }
}
