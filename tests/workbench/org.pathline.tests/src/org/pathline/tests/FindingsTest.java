package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import java.nio.file.Path;
import java.util.List;

import org.junit.Test;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.ui.internal.editor.FindingsBar;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;

/** The list at the head of a report. */
public class FindingsTest extends WorkbenchTest {
    private static FindingsBar bar() {
        FindingsBar bar = Ui.find(Ui.window(), FindingsBar.class, each -> !each.findings().isEmpty());
        Ui.settle();
        return bar;
    }

    private static Row follow(FindingsBar bar, String kind) {
        List<Row> findings = Ui.get(bar::findings);
        Row finding = findings.stream().filter(row -> row.text("kind").equals(kind)).findFirst().orElseThrow();
        Ui.click(bar, () -> bar.boundsOf(findings.indexOf(finding)), 1, 1);
        return finding;
    }

    @Test
    public void theHotLineIsOneClickAway() {
        open(CompareTest.madeRun("slower.plr"));
        Row finding = follow(bar(), "hot-line");
        awaitPane(PaneKind.CODE);
        awaitSelected(grid("source"), "line", Long.toString(finding.integer("line")));
    }

    @Test
    public void aLinkSetsTheSelectionAndTheListStays() {
        Path report = CompareTest.madeRun("crowded.plr");
        ReportEditor editor = open(report);
        FindingsBar bar = bar();
        List<Row> before = Ui.get(bar::findings);
        assertEquals(Programs.report(report, "--view findings", "kind"),
                before.stream().map(row -> row.text("kind")).toList());
        Row finding = follow(bar, "core-wait");
        awaitPane(PaneKind.TIMELINE);
        Selection selection = Ui.get(editor.session()::selection);
        assertEquals(List.of((int) finding.integer("tid")), selection.threads());
        assertEquals(before, Ui.get(bar::findings));
    }
}
