package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.junit.Test;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Ruler;

/** Expressions, snippets, correlation, and the layout that is kept with a report. */
public class ChartsTest extends WorkbenchTest {
    private static Path layoutOf(Path report) {
        return report.resolveSibling(report.getFileName() + ".layout");
    }

    private static ChartsCanvas reopen(Path report) {
        Ui.settle();
        Ui.run(() -> Ui.page().closeAllEditors(false));
        Timelines.open(report);
        return Ui.find(ChartsCanvas.class);
    }

    private static void openMenu(ChartsCanvas charts, String title) {
        Ui.click(charts, () -> charts.revealHeading(title), 3, 1);
    }

    private static void choose(ChartsCanvas charts, String title, String... entries) {
        openMenu(charts, title);
        Menus.choose(charts, entries);
    }

    @Test
    public void anExpressionIsCompletedCheckedChartedAndSavedAsASnippet() throws IOException {
        Path report = Timelines.synthetic(2, 5);
        ChartsCanvas charts = reopen(report);
        choose(charts, "CPU activity", "New Chart");
        Shell dialog = Ui.dialog("Chart");
        StyledText expression = Ui.find(dialog, StyledText.class, Control::isFocusControl);
        Ui.run(() -> {
            expression.setText("$cycles / $instr");
            expression.setCaretOffset(expression.getCharCount());
        });
        Ui.awaitEqual("$instr", () -> Arrays.stream(expression.getStyleRanges())
                .map(style -> expression.getTextRange(style.start, style.length)).collect(Collectors.joining()));
        Ui.find(dialog, Text.class, message -> message.getText().contains("Column 11"));
        Ui.press("ctrl+space");
        Ui.awaitTrue("the proposals", () -> Arrays.stream(dialog.getShells()).filter(Shell::isVisible)
                .flatMap(popup -> Ui.all(popup, org.eclipse.swt.widgets.Table.class).stream())
                .anyMatch(list -> list.getItemCount() == 1));
        Ui.press("Return");
        Ui.awaitEqual("$cycles / $instructions", expression::getText);
        Ui.type(Ui.find(dialog, Text.class, title -> title.getMessage().startsWith("the first")), "CPI & more");
        Ui.settle();
        Ui.close(dialog, "OK");
        double ratio = Double.parseDouble(
                Programs.report(report, "--view timeline --series $cycles/$instructions --bins 1", "value").get(0));
        Timelines.awaitSpoken(charts, "CPI & more");
        Timelines.awaitSpoken(charts, ": " + Timelines.rounded(ratio));
        choose(charts, "CPI & more", "Save as Snippet");

        ChartsCanvas others = reopen(Timelines.synthetic(2, 5));
        assertFalse(Ui.get(others::titles).contains("CPI & more"));
        choose(others, "CPU activity", "My Snippets", "CPI");
        Ui.awaitEqual("CPI & more", () -> others.titles().get(1));
    }

    @Test
    public void snippetsLeaveAndArriveThroughTheFileChooser() throws IOException {
        assumeTrue("GTK's file chooser cannot be asked whether it is ready; -Dpathline.choosers=true tries it",
                Boolean.getBoolean("pathline.choosers"));
        Path report = Timelines.synthetic(2, 5);
        ChartsCanvas charts = reopen(report);
        choose(charts, "Board power", "Save as Snippet");
        Path file = report.resolveSibling("mine.layout");
        openMenu(charts, "CPU activity");
        Menus.chooseFile(charts, file, "Export Snippets", "My Snippets", "Export");
        Ui.awaitTrue("the export", () -> Files.exists(file));
        Files.writeString(file, Files.readString(file).replace("Board power", "From a colleague"));
        openMenu(charts, "CPU activity");
        Menus.chooseFile(charts, file, "Import Snippets", "My Snippets", "Import");
        Ui.settle();
        choose(charts, "CPU activity", "My Snippets", "From a colleague");
        Timelines.awaitSpoken(charts, "From a colleague");
    }

    @Test
    public void twoSeriesAreCorrelatedAsTheCommandDoes() throws IOException {
        Path report = Timelines.synthetic(2, 5);
        choose(reopen(report), "Board power", "Correlate With");
        Shell dialog = Ui.dialog("Correlation");
        double r = Double.parseDouble(
                Programs.report(report, "--view correlation --series power.board --series activity --bins 200", "r")
                        .get(0));
        assertTrue(r > 0.9);
        Timelines.awaitSpoken(Ui.find(dialog, Surface.class, any -> true), String.format("r = %.3f", r));
        Ui.close(dialog, "Close");
    }

    @Test
    public void theLayoutAndBookmarksAreKeptWithTheReport() throws IOException {
        Path report = Timelines.synthetic(2, 5);
        ChartsCanvas charts = reopen(report);
        Ui.click(charts, () -> charts.revealHeading("CPU contention"), 1, 1);
        Ui.press("Delete");
        Ui.awaitEqual("Cycles", () -> charts.titles().get(1));
        // Not where the last click was, which would make a double click.
        Timelines.drag(charts, () -> new Rectangle(50, charts.revealHeading("Cycles").y + 12, 0, 0),
                () -> new Rectangle(50, 6, 0, 0));
        Ui.awaitEqual(List.of("Cycles", "CPU activity"), () -> charts.titles().subList(0, 2));
        int height = Ui.get(() -> charts.revealHeading("Cycles").height);
        Timelines.drag(charts, () -> new Rectangle(100, height, 0, 0), () -> new Rectangle(100, height + 30, 0, 0));
        Ui.awaitEqual(height + 30, () -> charts.revealHeading("Cycles").height);

        Ui.press("End", "b");
        Shell dialog = Ui.dialog("Bookmark");
        String title = "a = b \\u #";
        Ui.type(Ui.find(dialog, Text.class, text -> text.getText().equals("Bookmark 1")), title);
        Ui.close(dialog, "OK");
        List<String> titles = Ui.get(charts::titles);

        ChartsCanvas again = reopen(report);
        assertEquals(titles, Ui.get(again::titles));
        assertEquals(height + 30, (int) Ui.get(() -> again.revealHeading("Cycles").height));
        Timelines.awaitSpoken(Ui.find(Ruler.class), title);
        Ui.press("n");
        Ui.await(Timelines.shown()::marker, marker -> marker != null && marker.fromNs() > 9.8e9, "the bookmark");
    }

    @Test
    public void aLayoutThatCannotBeReadIsExplainedAndLeftAlone() throws IOException {
        Path report = Timelines.synthetic(2, 5);
        String text = "version = 1\nbookmark.0.time_ns = soon\n";
        Files.writeString(layoutOf(report), text);
        ChartsCanvas charts = reopen(report);
        awaitText("bookmark.0.time_ns is missing or wrong");
        choose(charts, "CPU activity", "Hide Chart");
        Ui.await(charts::titles, titles -> !titles.contains("CPU activity"), "the chart to go");
        Ui.settle();
        assertEquals(text, Files.readString(layoutOf(report)));

        Files.writeString(layoutOf(report), "version = 2\n");
        reopen(report);
        awaitText("wrote it as version 2");

        Files.writeString(layoutOf(report),
                "\ufeffversion=1\r\nchart.7.series.0.expression: $missing\r\nlater.key = 1\r\n");
        Timelines.awaitSpoken(reopen(report), "$missing: the report has no series of this name");
    }
}
