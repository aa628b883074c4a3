package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

import javax.xml.parsers.DocumentBuilderFactory;

import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.junit.Test;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.timeline.ChartsCanvas;

/** The Export dialog. The formats themselves are tested through the command. */
public class ExportTest extends WorkbenchTest {
    /** Through the dialog of the editor in front. */
    static Path export(String format, String name) {
        Path file = Path.of(name).toAbsolutePath();
        Ui.press("ctrl+shift+s");
        Shell dialog = Ui.dialog("Export");
        Ui.click(Ui.find(dialog, Button.class, button -> button.getText().replace("&", "").equals(format)));
        Text field =
                Ui.all(dialog, Text.class).stream().filter(text -> Ui.get(text::getEditable)).findFirst().orElseThrow();
        Ui.run(() -> field.setText(file.toString()));
        Ui.close(dialog, "OK");
        Ui.settle();
        return file;
    }

    private static String textOf(Path svg) throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(svg.toFile()).getDocumentElement()
                .getTextContent();
    }

    private static void assertDrawn(Path png) {
        ImageData image = new ImageData(png.toString());
        int[] pixels = new int[image.width * image.height];
        image.getPixels(0, 0, pixels.length, pixels, 0);
        assertTrue(image.width > 500 && Arrays.stream(pixels).distinct().count() > 20);
    }

    @Test
    public void anExportHoldsTheSelectionAsTheCommandWouldWriteIt() throws Exception {
        ReportEditor editor = open(demoReport());
        Ui.run(() -> editor.session().select(editor.session().selection().withRange(0, 300_000_000)));
        assertEquals(Programs.run(Programs.PATHLINE, "export", demoReport(), "--to", "0.3", "--format", "folded"),
                Files.readString(export("Folded stacks", "early.folded")));
        assertTrue(Files.readString(export("HTML summary", "early.html")).contains("from 0.000 s to 0.300 s"));
    }

    @Test
    public void picturesAreSavedAsSvgAndPng() throws Exception {
        open(demoReport());
        switchTo(PaneKind.FLAME_GRAPH);
        assertTrue(textOf(export("SVG", "flame.svg")).contains("median"));
        switchTo(PaneKind.CALL_GRAPH);
        assertDrawn(export("PNG", "graph.png"));
        switchTo(PaneKind.TIMELINE);
        Ui.find(Ui.window(), ChartsCanvas.class, charts -> !charts.titles().isEmpty());
        Ui.settle();
        assertTrue(textOf(export("SVG", "timeline.svg")).contains("encoder"));
        assertDrawn(export("PNG", "timeline.png"));
    }
}
