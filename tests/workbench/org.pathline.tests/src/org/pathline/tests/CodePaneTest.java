package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.junit.Test;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;

/** Source and disassembly, and sources that have moved. */
public class CodePaneTest extends WorkbenchTest {
    @Test
    public void sourceAndDisassemblyFollowEachOther() throws IOException {
        open(demoReport());
        switchTo(PaneKind.CODE);
        Grid source = grid("source");
        Grid code = grid("instructions");
        assertEquals(List.of(), Ui.all(Ui.window(), Notice.class));
        assertEquals(
                Files.readAllLines(Programs.ROOT.resolve("demo/denoise.c")).stream().map(line -> line.replace(",", ""))
                        .toList(),
                shown(source, "text"));
        List<String> hot = Programs.report(demoReport(), "--view lines", "file", "line", "self").stream()
                .filter(row -> row.contains("denoise.c ")).map(row -> row.substring(row.indexOf(' ') + 1)).toList();
        assertEquals(hot.get(0), Ui.get(() -> shown(source, source.selected().orElseThrow(), "line", "self")));
        assertEquals(Programs.report(demoReport(), "--view functions", "self").get(0), Integer.toString(
                shown(code, "self").stream().filter(cell -> !cell.isEmpty()).mapToInt(Integer::parseInt).sum()));

        Ui.press("ctrl+period");
        awaitSelected(source, "line", hot.get(1).split(" ")[0]);
        Ui.press("ctrl+comma");
        awaitSelected(source, "line", hot.get(0).split(" ")[0]);
        Ui.settle();

        clickCell(code, "mnemonic", "retq", 1, 1);
        Ui.awaitTrue("the function's last lines",
                () -> source.selected().orElseThrow().text("text").matches("}|.*return window.*"));
        filter("gather_window(in");
        Ui.awaitTrue("the line found", () -> source.selected().orElseThrow().text("text").contains("gather_window(in"));
    }

    @Test
    public void clickOnACallFollowsItAndBackReturns() {
        open(demoReport());
        select(grid("functions"), "develop");
        switchTo(PaneKind.CODE);
        Grid code = grid("instructions");
        int call = Ui.get(() -> code.indexOf(row -> row.text("target_name").equals("sharpen")));
        Ui.run(() -> code.reveal(call));
        Ui.click(code, () -> code.cellBounds(call, "mnemonic"), 1, 1);
        Ui.awaitEqual("sharpen", () -> code.rows().get(0).text("symbol"));
        Ui.press("alt+Left");
        Ui.awaitEqual("develop", () -> code.rows().get(0).text("symbol"));
    }

    @Test
    public void movedSourcesAreFoundByARule() throws IOException {
        // Analysed where the sources are out of reach, so the report does not hold them.
        Path report = Path.of("moved.plr").toAbsolutePath();
        Programs.run(Programs.PATHLINE, "analyze", Programs.ROOT.resolve("demo/bundled.plc"), "-o", report);
        Path folder = Path.of("moved sources").toAbsolutePath();
        Programs.run("cp", "-r", Programs.ROOT.resolve("demo"), folder);
        open(report);
        clickCell(grid("functions"), "function", "median", 1, 2);
        awaitPane(PaneKind.CODE);
        awaitText("denoise.c is not on this machine");
        grid("instructions");

        Ui.clickTool("Source Locations");
        Shell dialog = Ui.dialog("Source Locations");
        List<Text> fields = Ui.get(() -> Ui.all(dialog, Text.class).stream().filter(Text::getEditable).toList());
        Ui.type(fields.get(0), "demo");
        Ui.type(fields.get(1), folder.toString());
        Ui.close(dialog, "OK");
        Ui.settle();
        assertTrue(shown(grid("source"), "text").get(0).contains("median filter"));

        switchTo(PaneKind.FUNCTIONS);
        clickCell(grid("functions"), "function", "measure_block", 1, 2);
        awaitSource("encode.c");
        assertEquals(Optional.of(folder.resolve("encode.c")),
                Ui.get(() -> Inputs.pathOf(Ui.page().getActiveEditor().getEditorInput())));
    }

    @Test
    public void aSourceNewerThanItsBinaryGetsAWarning() throws IOException {
        Path folder = Files.createDirectory(Path.of("edited").toAbsolutePath());
        Programs.run("cp", "-r", Programs.ROOT.resolve("demo"), folder);
        Files.move(folder.resolve("demo/bundled.plc/files"), folder.resolve("images"));
        Programs.run("find", folder.resolve("images"), "-exec", "touch", "-d", "last year", "{}", "+");
        Programs.runIn(folder, Programs.PATHLINE, "analyze", "--no-cache", "demo/bundled.plc", "--image", "images",
                "-o",
                "edited.plr");
        open(folder.resolve("edited.plr"));
        switchTo(PaneKind.CODE);
        Surface notice = awaitText("denoise.c is newer than the binary");
        Ui.click(notice, () -> new Rectangle(notice.getSize().x - 20, 0, 10, notice.getSize().y), 1, 1);
        Ui.awaitTrue("the warning to be dismissed", () -> !notice.isVisible());
    }

    @Test
    public void onlyTheProfiledFileGetsHeat() throws IOException {
        findDemoSources();
        open(demoReport());
        clickCell(grid("functions"), "function", "median", 1, 2);
        awaitSource("denoise.c");
        Canvas profiled = ruler();
        Path namesake = Files.writeString(Path.of("denoise.c").toAbsolutePath(), "int other;\n".repeat(60));
        Ui.run(() -> Ui.page().openEditor(Inputs.of(namesake), "org.eclipse.ui.DefaultTextEditor"));
        Ui.settle();
        assertEquals(List.of(), Ui.all(Ui.window(), Canvas.class).stream()
                .filter(canvas -> canvas != profiled && heatOf(canvas) != null && heatOf(canvas).getWidth() > 0)
                .toList());
    }
}
