package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.swt.widgets.TreeItem;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;

/** Counter Configuration, with this machine's agent and with a made-up board. */
public class CountersTest extends DialogTest {
    private static final String TITLE = "Counter Configuration";

    private static Stream<TreeItem> available(Tree tree) {
        return Arrays.stream(tree.getItems())
                .flatMap(group -> Stream.concat(Stream.of(group), Arrays.stream(group.getItems())));
    }

    static TreeItem awaitAvailable(Shell dialog, String start) {
        Tree tree = Ui.find(dialog, Tree.class, any -> true);
        Ui.await(() -> available(tree).map(TreeItem::getText).toList(),
                texts -> texts.stream().anyMatch(text -> text.startsWith(start)), start);
        return Ui.get(() -> available(tree).filter(item -> item.getText().startsWith(start)).findFirst().orElseThrow());
    }

    static void awaitCollected(Shell dialog, String... names) {
        org.eclipse.swt.widgets.Table table = Ui.find(dialog, org.eclipse.swt.widgets.Table.class, any -> true);
        Ui.awaitEqual(List.of(names),
                () -> Arrays.stream(table.getItems()).map(item -> item.getText().split(" ")[0]).toList());
    }

    private static void search(Shell dialog, String words) {
        Ui.type(Ui.find(dialog, Text.class, text -> (text.getStyle() & SWT.SEARCH) != 0), words);
    }

    static void choosePreset(Shell dialog, String title) {
        push(dialog, "Presets");
        Menus.choose(button(dialog, "Presets"), title);
    }

    @Test
    public void thresholdMakesADataSource() throws IOException {
        assumeSampling();
        plan(demo(5).with(Key.NAME, "counted"));
        Shell dialog = openDialog(TITLE);
        TreeItem faults = awaitAvailable(dialog, "page-faults ");
        Ui.click(Ui.get(faults::getParent), faults::getBounds, 1, 2);
        awaitCollected(dialog, "page-faults");
        awaitAvailable(dialog, "page-faults \u2713");
        Ui.type(field(dialog, "threshold"), "0");
        awaitWords(dialog, "whole number from 1");
        Ui.type(field(dialog, "threshold"), "2");
        search(dialog, "memory in use");
        push(dialog, "Add");
        awaitWords(dialog, "can only be counted");
        Ui.close(dialog, "OK");
        assertEquals(List.of("page-faults@2", "memory.used"), planned().all(Key.EVENT));

        Ui.clickTool("Start");
        Path report = awaitReport("counted-1");
        assertTrue(Programs.report(report, "--view summary", "source").contains("page-faults"));
        assertTrue(Programs.report(report, "--view counters", "counter").contains("memory.used"));
    }

    @Test
    public void slotsPresetsAndSpe() throws IOException {
        try (Server board = Server.python("listing_agent")) {
            plan(CaptureSettings.DEFAULT.with(Key.TARGET, board.said()[0]));
            Shell dialog = openDialog(TITLE);
            awaitAvailable(dialog, "CPU   2 of 2 slots left");
            choosePreset(dialog, "Cycles per instruction");
            awaitCollected(dialog, "cycles", "instructions");
            awaitAvailable(dialog, "CPU big   3 of 4 slots left");
            search(dialog, "little/r1b");
            Ui.press("Return");
            awaitCollected(dialog, "cycles", "instructions", "little/r1b");
            search(dialog, "CPU");
            awaitAvailable(dialog, "CPU   0 of 2 slots left");
            awaitAvailable(dialog, "CPU big   3 of 4 slots left");
            choosePreset(dialog, "Branch prediction");
            awaitWords(dialog, "They will take turns");
            push(dialog, "\u2190 Remove");
            awaitCollected(dialog, "cycles", "instructions", "little/r1b", "branch-misses");

            search(dialog, "statistical");
            push(dialog, "Add");
            Ui.type(field(dialog, "interval"), "4,096");
            for (String box : List.of("Loads", "Stores", "L1D miss")) {
                toggle(dialog, box);
            }
            Ui.type(field(dialog, "latency"), "4096");
            awaitWords(dialog, "from 0 to 4095");
            Ui.type(field(dialog, "latency"), "50");
            Ui.close(dialog, "OK");
            assertEquals("spe/ops=load+store,events=l1d-miss,min-latency=50@4096", planned().all(Key.EVENT).get(4));
        }
    }
}
