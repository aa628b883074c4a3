package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.TableItem;
import org.eclipse.swt.widgets.Text;
import org.eclipse.swt.widgets.Tree;
import org.junit.Test;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.DataView;
import org.pathline.ui.internal.editor.CsvExport;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.FlameCanvas;
import org.pathline.ui.internal.panes.GraphCanvas;
import org.pathline.ui.internal.panes.PaneKind;

/** What all panes share: jumps, history, the selection, columns, export and a new analysis. */
public class EditorTest extends WorkbenchTest {
    @Test
    public void aFunctionIsFollowedThroughEveryPaneAndBack() {
        ReportEditor editor = open(demoReport());
        Grid functions = grid("functions");
        clickCell(functions, "function", "measure_block", 3, 1);
        Menus.choose(functions, "Show in Call Paths");
        awaitSelected(grid("call-paths"), "function", "measure_block");
        Ui.press("alt+3");
        Ui.awaitEqual("measure_block", () -> editor.kind() == PaneKind.CODE ? editor.pane().function().name() : "");
        assertEquals("measure_block", Ui.get(grid("instructions")::rows).get(0).text("symbol"));
        Ui.press("alt+4");
        Ui.find(Ui.window(), GraphCanvas.class, graph -> graph.spoken().startsWith("measure_block"));
        Ui.press("alt+5");
        awaitSelected(grid("stack"), "function", "measure_block");
        Ui.press("alt+6");
        Ui.find(Ui.window(), FlameCanvas.class, flame -> flame.spoken().startsWith("measure_block"));

        Ui.press("alt+Left", "alt+Left", "alt+Left");
        awaitPane(PaneKind.CODE);
        Ui.clickTool("Forward");
        awaitPane(PaneKind.CALL_GRAPH);
        findDemoSources();
        Ui.settle();
        Ui.press("F3");
        awaitSource("encode.c");
    }

    @Test
    public void everyPaneObeysTheSelection() {
        open(demoReport());
        switchTo(PaneKind.CALL_GRAPH);
        Ui.press("ctrl+t");
        Shell dialog = Ui.dialog("Select Samples");
        org.eclipse.swt.widgets.Table threads = Ui.all(dialog, org.eclipse.swt.widgets.Table.class).get(0);
        String tid = Ui.get(() -> {
            TableItem encoder = Arrays.stream(threads.getItems()).filter(item -> item.getText().startsWith("encoder"))
                    .findFirst().orElseThrow();
            encoder.setChecked(true);
            return encoder.getText().split(" ")[1];
        });
        Ui.type(Ui.find(dialog, Text.class, text -> text.getMessage().contains("the end")), "1.5");
        Ui.close(dialog, "OK");
        GraphCanvas graph = Ui.find(GraphCanvas.class);
        Ui.await(() -> graph.boxes().stream().map(box -> box.text("function")).toList(),
                names -> names.contains("encode") && !names.contains("median"), "the encoder's graph");
        switchTo(PaneKind.FUNCTIONS);
        Grid functions = grid("functions");
        Ui.awaitEqual(Programs.report(demoReport(), "--to 1.5 --tid " + tid, "function", "self"),
                () -> shown(functions, "function", "self"));
        assertFalse(shown(functions, "function").contains("median"));

        switchTo(PaneKind.STACK);
        assertEquals(List.of("encoder"), shown(grid("thread-stacks"), "thread"));
        switchTo(PaneKind.FLAME_GRAPH);
        FlameCanvas flame = Ui.find(FlameCanvas.class);
        assertEquals(List.of("encoder"),
                Ui.get(() -> flame.boxes().stream().filter(box -> box.text("kind").equals("thread"))
                        .map(box -> box.text("function")).toList()));
        Ui.press("ctrl+t");
        Ui.close(Ui.dialog("Select Samples"), "All Samples");
        Ui.awaitTrue("all threads", () -> flame.boxes().find(box -> box.text("function").equals("median")).isPresent());
    }

    @Test
    public void hiddenColumnsAreRememberedAndLeftOutOfCopies() throws Exception {
        ReportEditor editor = open(demoReport());
        Grid first = grid("functions");
        clickHeader(first, "image", 3);
        Menus.choose(first, "Image");
        Ui.awaitTrue("the column to go", () -> !first.exportedColumns().contains("image"));
        Ui.run(() -> Ui.page().closeEditor(editor, false));

        ReportEditor again = open(demoReport());
        Grid functions = grid("functions");
        Ui.press("shift+Down", "ctrl+c");
        List<String> copied = Ui.await(Ui::clipboard, text -> text.contains("median"), "the rows").lines().toList();
        assertEquals(2, copied.size());
        assertTrue(copied.get(0),
                copied.get(0).contains("\tmedian\tdenoise.c:") && !copied.get(0).contains("pathline-demo"));

        Path file = Path.of("functions.csv");
        CsvExport.write(Ui.get(() -> again.pane().export()), file);
        List<String> lines = Files.readAllLines(file);
        assertEquals(
                "self,self_percent,total,total_percent,function,file,line,instances,frame_bytes,frame_kind,code_bytes",
                lines.get(0));
        assertEquals(shown(functions, "self", "function"),
                lines.stream().skip(1).map(line -> line.split(",")).map(cells -> cells[0] + " " + cells[4]).toList());

        clickHeader(functions, "self", 3);
        Menus.choose(functions, "Reset Columns");
        Ui.awaitTrue("the column to return", () -> functions.exportedColumns().contains("image"));
    }

    @Test
    public void bannerLeadsToANewAnalysisWithTheMissingImage() throws IOException {
        Path capture = Captures.folder().resolve("bare.plc");
        Path images = Path.of("images").toAbsolutePath();
        Files.createDirectories(Captures.folder());
        Programs.run("cp", "-r", Programs.ROOT.resolve("demo/bundled.plc"), capture);
        Files.move(capture.resolve("files"), images);
        Path report = capture.resolveSibling("bare.plr");
        Programs.run(Programs.PATHLINE, "analyze", "--no-cache", capture, "-o", report);
        open(report);
        assertEquals("[pathline-demo]", shown(grid("functions"), "function").get(0));

        Ui.click(Ui.find(Notice.class));
        Shell dialog = Ui.dialog("Analyse Again");
        Grid table = Ui.find(dialog, Grid.class, grid -> !grid.rows().isEmpty());
        assertEquals("pathline-demo missing no", shown(table, "image", "status", "has_symbols").get(0));
        Ui.run(() -> Ui.all(dialog, org.eclipse.swt.widgets.List.class).get(0).add(images.toString()));
        Ui.type(Ui.find(dialog, Text.class, text -> text.getText().equals("bare (2)")), "with names");
        Ui.close(dialog, "Analyse");

        Ui.awaitEqual("with names", () -> Ui.page().getActiveEditor().getTitle());
        Ui.settle();
        assertEquals("median", shown(grid("functions"), "function").get(0));
        Tree list = Ui.find(Tree.class);
        Ui.awaitTrue("both reports under the capture", () -> Arrays.stream(list.getItems())
                .anyMatch(item -> Arrays.stream(item.getItems())
                        .anyMatch(child -> child.getText().startsWith("with names"))));
        assertTrue(Files.exists(report));
    }

    @Test
    public void showViewOffersStreamlineData() {
        assertTrue(Ui.get(() -> List.of(Ui.page().getShowViewShortcuts())).contains(DataView.ID));
        assertEquals("Streamline Data", Ui.get(dataView()::getTitle));
    }

    @Test
    public void aSplitEditorShowsTwoPanesOfOneReport() {
        open(demoReport());
        split();
        switchTo(PaneKind.FLAME_GRAPH);
        assertEquals("median", shown(grid("functions"), "function").get(0));
        Ui.find(Ui.window(), FlameCanvas.class, flame -> flame.spoken().startsWith("median"));
        Ui.run(() -> Ui.page().closeAllEditors(false));
    }
}
