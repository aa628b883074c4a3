package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Shell;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.PathlineException;
import org.pathline.core.StreamlineFiles;
import org.pathline.ui.internal.data.Captures;

/** Capture Options, and its named configurations. */
public class OptionsTest extends DialogTest {
    private static final String TITLE = "Capture Options";

    @Test
    public void optionsReachTheCaptureAndTheCommandLine() throws IOException {
        assumeSampling();
        Path folder = scratch().toRealPath();
        Shell dialog = openDialog(TITLE);
        push(dialog, "Test");
        awaitWords(dialog, "Linux " + System.getProperty("os.version"));
        showTab(dialog, "Program");
        Ui.type(field(dialog, "command"), "sh -c 'echo \"$WORD\" >>said'");
        Ui.type(field(dialog, "cwd"), folder.toString());
        Ui.type(field(dialog, "env"), "WORD=a #b");
        showTab(dialog, "Capture");
        Ui.type(field(dialog, "rate"), "fast");
        awaitWords(dialog, "from 1 to 100000 Hz");
        assertFalse(Ui.get(button(dialog, "OK")::isEnabled));
        Ui.type(field(dialog, "rate"), "250 Hz");
        pick(field(dialog, "call-graph"), "By frame pointers");
        toggle(dialog, "Sample the kernel");
        Ui.type(field(dialog, "duration"), "9:30,5");
        Ui.type(field(dialog, "name"), "my run");
        push(dialog, "Save");
        answer(Ui.dialog("Save Configuration"), "nightly");
        Ui.awaitEqual("nightly", ((Combo) field(dialog, "configuration"))::getText);
        Ui.close(Ui.dialog(TITLE), "OK");
        CaptureSettings typed = planned();
        Path file = Captures.folder().resolve("configurations/nightly.plconf");
        assertEquals(
                List.of("version = 1", "command = sh -c 'echo \"$WORD\" >>said'", "cwd = " + folder,
                        "env = \"WORD=a #b\"",
                        "rate = 250", "call-graph = fp", "no-kernel = yes", "duration = 570.5", "name = my run"),
                Files.readAllLines(file).stream().skip(1).toList());

        Ui.clickTool("Start");
        awaitReport("my run-1");
        Programs.runIn(folder, Programs.PATHLINE, "record", "--config", file);
        assertEquals(List.of("a #b", "a #b"), Files.readAllLines(folder.resolve("said")));

        plan(CaptureSettings.DEFAULT);
        dialog = openDialog(TITLE);
        pick(field(dialog, "configuration"), "(unnamed)");
        pick(field(dialog, "configuration"), "nightly");
        Ui.settle();
        push(dialog, "Delete");
        Ui.close(Ui.dialog("Delete"), "OK");
        Ui.close(Ui.dialog(TITLE), "OK");
        assertEquals(typed, planned());
        assertFalse(Files.exists(file));
    }

    @Test
    public void dialogChangesOnlyWhatIsEdited() throws IOException {
        CaptureSettings full = CaptureSettings.ofLines(List.of("target=ssh://me@127.0.0.1", "sudo=yes",
                "ssh-option=Port=1", "agent=/opt/agent",
                "command=./server --port 80", "all=yes", "cwd=/only/on/the/board", "env=A=1", "env=B=2", "user=www",
                "rate=high",
                "stack-bytes=4096", "event=cycles@1000", "off-cpu=yes", "duration=2.5", "buffer=32", "keep-images=none",
                "image=" + Programs.DEMO, "sysroot=" + scratch(), "name=night"));
        plan(full);
        Shell dialog = openDialog(TITLE);
        showTab(dialog, "Program");
        pick(field(dialog, "all"), "Running processes");
        awaitWords(dialog, "Give the ids");
        Ui.type(field(dialog, "pid"), "12, 13");
        Ui.close(dialog, "OK");
        assertEquals(full.with(Key.ALL, false).with(Key.PID, "12, 13"), planned());
        assertEquals("12, 13", Ui.get(((Combo) field(Ui.window(), "subject"))::getText));
    }

    @Test
    public void streamlineFilesGoOutAndComeBack() throws IOException, PathlineException {
        Path folder = scratch();
        CaptureSettings settings = CaptureSettings
                .ofLines(List.of("rate=low", "call-graph=fp", "duration=90", "buffer=small", "no-kernel=yes",
                        "image=/build/server", "event=memory.used", "event=page-faults@10",
                        "command=./server --port 80"));
        CaptureSettings back = CaptureSettings.DEFAULT.with(Key.OFF_CPU, true).with(Key.NAME, "stays");
        for (StreamlineFiles.Kind kind : StreamlineFiles.Kind.values()) {
            StreamlineFiles.write(settings, kind, folder.resolve("file.xml"));
            StreamlineFiles.Imported imported = StreamlineFiles.read(folder.resolve("file.xml"), back, false);
            assertEquals(kind, imported.kind());
            back = imported.settings();
        }
        // gatord gives its command to a shell.
        assertEquals(settings.with(Key.NAME, "stays").withCommand(List.of("sh", "-c", "./server --port 80")), back);
    }
}
