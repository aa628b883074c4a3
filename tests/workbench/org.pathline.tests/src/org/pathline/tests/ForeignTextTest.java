package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import org.eclipse.swt.custom.StyledText;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.source.HeatColumn;
import org.pathline.ui.internal.timeline.ThreadsCanvas;

/** Paths in several scripts, a Latin-1 source from Windows, and a thread's name that is not UTF-8. */
public class ForeignTextTest extends DialogTest {
    private static final List<String> SOURCE = List.of("/* Größe, à la carte */", "#include <sys/prctl.h>", "",
            "int main(void)", "{", "    prctl(PR_SET_NAME, \"café\");",
            "    for (volatile long turn = 0; turn < 60000000; turn++) {} /* déjà vu */", "}");
    private static final int HOT_LINE = 7;

    @Test
    public void theLineAndItsTextAreRight() throws IOException {
        assumeSampling();
        Path folder = Files.createDirectory(scratch().resolve("мои 源码 📷 & co"));
        Files.writeString(folder.resolve("été.c"), String.join("\r\n", SOURCE) + "\r\n", StandardCharsets.ISO_8859_1);
        Path program = folder.resolve("пример 例");
        Programs.runIn(folder, "gcc", "-g", "été.c", "-o", program);
        plan(CaptureSettings.DEFAULT.withCommand(List.of(program.toString())).with(Key.RATE, "high"));
        Ui.clickTool("Start");
        awaitReport("пример_例-1");

        Timelines.shown();
        Ui.await(Ui.find(ThreadsCanvas.class)::titles,
                titles -> titles.stream().anyMatch(title -> title.startsWith("caf\\xe9")), "the thread");
        picture("timeline");
        select(grid("functions"), "main");
        switchTo(PaneKind.CODE);
        Grid source = grid("source");
        assertEquals(SOURCE, Ui.get(() -> source.rows().stream().map(row -> row.text("text")).toList()));
        awaitSelected(source, "line", Integer.toString(HOT_LINE));
        picture("code");

        Ui.press("F3");
        assertEquals(HOT_LINE, awaitSource("été.c"));
        Ui.find(Ui.window(), StyledText.class, text -> text.getLine(0).equals(SOURCE.get(0)));
        HeatColumn heat = heatOf(ruler());
        Ui.await(() -> heat.computeText(HOT_LINE - 1), share -> share.endsWith("%"), "the line's share");
        assertEquals("", Ui.get(() -> heat.computeText(HOT_LINE - 5)));
        picture("editor");
    }

    @Test
    public void aSourceWhoseNameIsNotUtf8ShowsFromTheReport() throws IOException {
        assumeSampling();
        Path folder = scratch();
        Files.write(folder.resolve("plain.c"), SOURCE);
        Programs.runIn(folder, "sh", "-c", "name=$(printf 'd\\351j\\340.c'); mv plain.c $name; gcc -g $name -o latin");
        plan(CaptureSettings.DEFAULT.withCommand(List.of(folder + "/latin")).with(Key.RATE, "high"));
        Ui.clickTool("Start");
        awaitReport("latin-1");
        clickCell(grid("functions"), "function", "main", 1, 2);
        awaitPane(PaneKind.CODE);
        awaitText("d\\xe9j\\xe0.c");
        awaitSelected(grid("source"), "line", Integer.toString(HOT_LINE));
        picture("name");
    }
}
