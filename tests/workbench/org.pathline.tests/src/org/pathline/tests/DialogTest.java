package org.pathline.tests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.eclipse.swt.custom.CTabFolder;
import org.eclipse.swt.custom.CTabItem;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.junit.After;
import org.junit.Assume;
import org.junit.Before;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.NextCapture;
import org.pathline.ui.internal.editor.ReportEditor;

/** What the tests of the capture dialogs share. Each starts from the default settings, and leaves them behind. */
public abstract class DialogTest extends WorkbenchTest {
    static void assumeSampling() throws IOException {
        int paranoia = Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/kernel/perf_event_paranoid")).get(0));
        Assume.assumeTrue("This user may not sample", paranoia <= 2 || System.getProperty("user.name").equals("root"));
    }

    @Before
    @After
    public void forgetTheSettings() {
        dataView();
        plan(CaptureSettings.DEFAULT.with(Key.NAME, "forgotten"));
        plan(CaptureSettings.DEFAULT);
    }

    static void plan(CaptureSettings settings) {
        Ui.run(() -> NextCapture.set(settings));
    }

    static CaptureSettings planned() {
        return Ui.get(NextCapture::settings);
    }

    static Path scratch() throws IOException {
        return Files.createTempDirectory(Path.of("").toAbsolutePath(), "test-");
    }

    static CaptureSettings demo(int frames) {
        return CaptureSettings.DEFAULT.withCommand(List.of(Programs.DEMO.toString(), Integer.toString(frames)));
    }

    /** By its tool in Streamline Data. */
    static Shell openDialog(String title) {
        Ui.clickTool(title);
        return Ui.dialog(title);
    }

    static Control field(Control root, String id) {
        return Ui.find(root, Control.class, control -> id.equals(control.getData("id")));
    }

    static Button button(Shell dialog, String text) {
        return Ui.find(dialog, Button.class, each -> each.getText().replace("&", "").startsWith(text));
    }

    static void push(Shell dialog, String text) {
        Button button = button(dialog, text);
        Ui.awaitTrue(text + " to be enabled", button::isEnabled);
        Ui.click(button);
    }

    /** Clicks a check box, at its left end. */
    static void toggle(Shell dialog, String text) {
        Button box = button(dialog, text);
        boolean wasTicked = Ui.get(box::getSelection);
        Ui.click(box, () -> new Rectangle(0, 0, 20, box.getSize().y), 1, 1);
        Ui.awaitEqual(!wasTicked, box::getSelection);
    }

    static void showTab(Shell dialog, String title) {
        CTabFolder tabs = Ui.find(dialog, CTabFolder.class, any -> true);
        CTabItem tab = Ui.get(() -> Arrays.stream(tabs.getItems()).filter(item -> item.getText().startsWith(title))
                .findFirst().orElseThrow());
        Ui.click(tabs, tab::getBounds, 1, 1);
        Ui.awaitEqual(tab, tabs::getSelection);
    }

    /** Steps to an item of a drop-down list with the arrow keys. */
    static void pick(Control list, String item) {
        Combo combo = (Combo) list;
        int wanted = Ui.get(() -> IntStream.range(0, combo.getItemCount())
                .filter(index -> combo.getItem(index).startsWith(item)).findFirst().orElseThrow());
        Ui.run(combo::setFocus);
        Ui.awaitTrue("the focus", combo::isFocusControl);
        for (int at = Ui.get(combo::getSelectionIndex); at != wanted; at = Ui.get(combo::getSelectionIndex)) {
            Ui.press(at < wanted ? "Down" : "Up");
            Ui.awaitEqual(at + Integer.signum(wanted - at), combo::getSelectionIndex);
        }
    }

    /** All that the dialog says in labels, hints, messages and findings. */
    static String textOf(Shell dialog) {
        return Ui.get(() -> Ui.all(dialog, Control.class).stream()
                .map(control -> control instanceof Surface surface ? surface.spoken()
                        : control instanceof StyledText styled ? styled.getText()
                                : control instanceof Text text ? text.getText()
                                        : control instanceof Label label ? label.getText() : "")
                .collect(Collectors.joining("\n")));
    }

    static void awaitWords(Shell dialog, String words) {
        Ui.await(() -> textOf(dialog), text -> text.contains(words), words);
    }

    /** Answers a dialog that has one field. */
    static void answer(Shell dialog, String text) {
        Ui.type(Ui.find(dialog, Text.class, Text::getEditable), text);
        Ui.close(dialog, "OK");
    }

    /** The report that a capture ends in. */
    static Path awaitReport(String name) {
        Path report = Captures.folder().resolve(name + Catalog.REPORT_SUFFIX);
        Ui.awaitTrue(report + " to open", () -> !ReportEditor.showing(report).isEmpty());
        Ui.settle();
        return report;
    }
}
