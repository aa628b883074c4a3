package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.source.Annotation;
import org.eclipse.jface.text.source.IAnnotationModel;
import org.eclipse.jface.text.source.ISourceViewerExtension2;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.ui.dialogs.PreferencesUtil;
import org.eclipse.ui.texteditor.ITextEditor;
import org.junit.Before;
import org.junit.Test;
import org.pathline.core.Selection;
import org.pathline.debug.internal.hotspots.HotspotsView;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.source.FileHeat;
import org.pathline.ui.internal.source.HeatColumn;

/** The heat in a text editor, and the Hotspots view beside it. */
public class HeatTest extends ProjectTest {
    private final int hot = Phases.line("hot");
    private ReportEditor report;
    private ITextEditor editor;
    private HeatColumn column;

    @Before
    public void profile() throws CoreException {
        ILaunchConfigurationWorkingCopy copy = Phases.configuration(Keys.TYPE, "100");
        copy.setAttribute(Keys.SETTINGS, List.of("event=page-faults@1"));
        Phases.profile(copy);
        report = Phases.awaitReport();
        editor = Phases.edit();
        column = heatOf(ruler());
        Ui.settle();
    }

    /** "LINE SELF" for the sampled lines of the file, hottest first. */
    private List<String> hotLines() {
        return Programs.report(report.session().path(), "--view lines", "file", "line", "self").stream()
                .filter(row -> row.contains("phases.c ")).map(row -> row.substring(row.indexOf(' ') + 1)).toList();
    }

    private FileHeat heat() {
        return Ui.get(() -> HeatColumn.heatOf(editor));
    }

    private IDocument document() {
        return editor.getDocumentProvider().getDocument(editor.getEditorInput());
    }

    private List<Integer> marks() throws BadLocationException {
        IAnnotationModel model =
                ((ISourceViewerExtension2) editor.getAdapter(ITextViewer.class)).getVisualAnnotationModel();
        List<Integer> lines = new ArrayList<>();
        for (Iterator<Annotation> all = model.getAnnotationIterator(); all.hasNext();) {
            Annotation mark = all.next();
            if (mark.getType().equals("org.pathline.ui.hotLine")) {
                lines.add(document().getLineOfOffset(model.getPosition(mark).getOffset()) + 1);
            }
        }
        return lines;
    }

    @Test
    public void heatStaysWithItsLinesThroughEditsAndASave() throws CoreException {
        String share = Ui.get(() -> column.computeText(hot - 1));
        assertFalse(heat().isStale());
        assertTrue(Ui.get(this::marks).contains(hot));

        Phases.moveCaret(editor, 2);
        Ui.press("slash", "slash", "Return", "slash", "slash", "Return");
        Ui.awaitEqual(share, () -> column.computeText(hot + 1));
        Ui.settle();
        assertTrue(heat().describe(hot + 2), heat().describe(hot + 2).contains("This file has been edited"));
        assertTrue(Ui.get(this::marks).contains(hot + 2));
        Phases.moveCaret(editor, hot + 2);
        Ui.press("End", "space", "semicolon");
        Ui.awaitTrue("the line to be stale", () -> heat().describe(hot + 2).contains("This line has been edited"));
        assertEquals(share, Ui.get(() -> column.computeText(hot + 1)));
        picture("edited");

        // Nothing of the editor's is needed for that.
        Ui.run(() -> {
            editor.doSave(null);
            Ui.page().closeEditor(editor, false);
        });
        showPane(report, PaneKind.FUNCTIONS);
        clickCell(grid("functions"), "function", "between", 1, 2);
        assertEquals(hot + 2, awaitSource("phases.c"));
        editor = (ITextEditor) Ui.get(() -> Ui.page().getActiveEditor());
        assertEquals(share, Ui.get(() -> heatOf(ruler()).computeText(hot + 1)));
        StyledText text = (StyledText) Ui.get(() -> editor.getAdapter(Control.class));
        Ui.press("shift+F10");
        picture("menu");
        Menus.choose(text, "Show in Profile");
        awaitPane(PaneKind.CODE);
        awaitSelected(grid("source"), "line", Integer.toString(hot));
    }

    @Test
    public void keysWalkTheHotLinesAndSwitchTheHeatOff() {
        String faults = heat().describe(Phases.line("fault"));
        assertTrue(faults, faults.matches("(?s)between\ntimer: .*\npage-faults: [1-9].*"));

        Ui.press("ctrl+alt+period");
        Ui.awaitEqual(Integer.valueOf(hotLines().get(0).split(" ")[0]), Phases::caret);
        Ui.press("ctrl+alt+period");
        Ui.awaitEqual(hotLines().get(1).split(" ")[1],
                () -> Phases.caret() == heat().hotLines().get(0) ? ""
                        : heat().rows().get(Phases.caret()).plain("self"));
        Ui.press("ctrl+alt+comma");
        Ui.awaitEqual(heat().hotLines().get(0), Phases::caret);

        Ui.run(() -> report.session().select(Selection.ALL.withSource("page-faults")));
        Ui.awaitEqual("\u00b7", () -> column.computeText(hot - 1));
        Ui.press("alt+shift+p", "h");
        Ui.awaitEqual(0, column::getWidth);
        assertEquals(List.of(), Ui.get(this::marks));

        Ui.display().asyncExec(() -> PreferencesUtil
                .createPreferenceDialogOn(Ui.window(), "org.pathline.debug.preferences", null, null).open());
        Shell dialog = Ui.dialog("Preferences");
        Ui.click(Ui.find(dialog, Button.class, box -> box.getText().contains("heat") && !box.getSelection()));
        picture("preferences");
        Ui.close(dialog, "Apply and Close");
        Canvas ruler = ruler();
        StyledText text = (StyledText) Ui.get(() -> editor.getAdapter(Control.class));
        Phases.moveCaret(editor, Phases.line("fault"));
        Point line = Ui.pointAt(ruler,
                () -> new Rectangle(0, text.getLinePixel(Phases.line("fault") - 1), 20, text.getLineHeight()));
        Programs.run("xdotool", "mousemove", line.x + 4, line.y, "mousemove", line.x, line.y);
        Ui.awaitTrue("the hover", () -> String.valueOf(ruler.getToolTipText()).startsWith("between\npage-faults: "));
        picture("hover");
    }

    @Test
    public void hotspotsIsLinkedToTheEditorBothWays() {
        show(HotspotsView.ID);
        Grid lines = grid("hotspots.lines");
        Grid functions = grid("hotspots.functions");
        assertEquals(Programs.report(report.session().path(), "--view functions", "function").subList(0, 3),
                shown(functions, "function").subList(0, 3));
        clickCell(lines, "file", "phases.c:" + hot, 1, 1);
        Ui.awaitEqual(hot, Phases::caret);
        assertEquals(HotspotsView.ID, Ui.get(() -> Ui.page().getActivePart().getSite().getId()));
        picture("hotspots");

        Ui.press("F1");
        Shell help =
                Ui.await(() -> Ui.display().getActiveShell(), shell -> shell != null && shell != Ui.window(), "help");
        Ui.find(help, Label.class, label -> label.getText().contains("Link with Editor"));
        picture("help");
        Ui.press("Escape");
        Ui.awaitTrue("the help to close", help::isDisposed);

        Ui.run(() -> Ui.page().activate(editor));
        int other = heat().hotLines().stream().filter(line -> heat().rows().get(line).text("function").equals("after"))
                .findFirst().orElseThrow();
        Phases.moveCaret(editor, other);
        awaitSelected(lines, "file", "phases.c:" + other);
        awaitSelected(functions, "function", "after");

        Ui.run(() -> Ui.page().closeEditor(report, false));
        awaitText("No report");
        assertEquals(List.of(), Ui.get(lines::rows));
    }
}
