package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

import org.junit.Test;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.data.Captures;

/** Each mistake gives one dialog, with its cause and its remedy, and leaves nothing behind. */
public class BadInputTest extends WorkbenchTest {
    static void expectDialog(String title, String cause) {
        String[] paragraphs = Ui.dismiss(title).split("\n\n");
        assertEquals("A cause and a remedy: " + List.of(paragraphs), 2, paragraphs.length);
        assertTrue(paragraphs[0], paragraphs[0].contains(cause));
        Ui.settle();
        assertNull(Ui.get(() -> Ui.page().getActiveEditor()));
    }

    @Test
    public void missingProgram() {
        startCapture("/no/such-program --fast");
        expectDialog("Cannot Capture", "/no/such-program");
        assertFalse(Files.exists(Captures.folder().resolve("such-program-1.plc")));
    }

    @Test
    public void noCommand() {
        startCapture(" ");
        expectDialog("Cannot Capture", "no command");
    }

    @Test
    public void fileThatIsNoRecording() throws IOException {
        Path letter = Files.writeString(Path.of("lettre à Zoë 📷.txt").toAbsolutePath(),
                "This is no recording.\n".repeat(50));
        Ui.run(() -> Captures.open(letter));
        expectDialog("Cannot Analyse", letter.getFileName().toString());
        assertFalse(Files.exists(Captures.folder().resolve(letter.getFileName() + ".plr")));
    }

    @Test
    public void reportThatWasCutShort() throws IOException {
        byte[] whole = Files.readAllBytes(demoReport());
        open(Files.write(Path.of("cut.plr").toAbsolutePath(), Arrays.copyOf(whole, whole.length - 1)));
        Ui.find(Ui.window(), Notice.class, banner -> banner.spoken().contains("cut short"));
    }

    @Test
    public void fileThatIsNoReport() throws IOException {
        Path report = Files.writeString(Path.of("junk.plr").toAbsolutePath(), "This is no report.\n".repeat(50));
        Ui.run(() -> Captures.open(report));
        expectDialog("Cannot Open the Report", "junk.plr");
    }
}
