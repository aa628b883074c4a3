package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Platform;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.jface.viewers.ISelectionProvider;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.swt.widgets.TreeItem;
import org.eclipse.ui.console.IConsoleConstants;
import org.eclipse.ui.texteditor.ITextEditor;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.rules.TestWatcher;
import org.junit.runner.Description;
import org.pathline.core.Row;
import org.pathline.core.SourceRule;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.DataView;
import org.pathline.ui.internal.data.TaskJob;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.editor.TabStrip;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.source.HeatColumn;
import org.pathline.ui.internal.source.SourceRules;
import org.pathline.ui.internal.timeline.TimelinePane;

/** What the tests share. Each starts without editors, and fails if anything is logged while it runs. */
public abstract class WorkbenchTest {
    /** With -Dpathline.pictures=FOLDER, the tests leave pictures of what they see. */
    private static final String PICTURES = System.getProperty("pathline.pictures");
    private static final int CLICK_ATTEMPTS = 5;
    private static final Queue<IStatus> LOGGED = new ConcurrentLinkedQueue<>();

    static {
        Platform.addLogListener((status, plugin) -> LOGGED.add(status));
    }

    /** Leaves a picture of a failure beside the results, and then tidies up. */
    @Rule
    public final TestWatcher watcher = new TestWatcher() {
        @Override
        protected void failed(Throwable error, Description test) {
            Ui.screenshot(Path.of(Runner.argument("-result")).resolveSibling(test.getMethodName() + ".png"));
            Ui.press("Escape");
        }

        @Override
        protected void finished(Description test) {
            TaskJob.stopAll();
            Ui.settle();
            Ui.run(() -> {
                Arrays.stream(Ui.window().getShells()).filter(Shell::isVisible).forEach(Shell::close);
                Ui.page().closeAllEditors(false);
                Ui.page().hideView(Ui.page().findView(IConsoleConstants.ID_CONSOLE_VIEW));
                SourceRules.save(List.of());
            });
        }
    };

    @Before
    public void fillTheScreen() {
        Ui.run(() -> {
            Ui.window().setMaximized(true);
            Ui.window().forceActive();
        });
        Ui.awaitTrue("the window to fill the screen", () -> Ui.display().getActiveShell() == Ui.window()
                && Ui.window().getClientArea().width == Ui.display().getBounds().width);
    }

    @After
    public void checkTheLog() {
        List<String> entries =
                Stream.generate(LOGGED::poll).takeWhile(Objects::nonNull).map(IStatus::toString).toList();
        assertEquals("Entries in the Eclipse log", List.of(), entries);
    }

    /** The report of demo/bundled.plc, with the sources in it. */
    static Path demoReport() {
        Path capture = Captures.folder().resolve("camera.plc");
        Path report = capture.resolveSibling("camera.plr");
        if (!Files.exists(report)) {
            Programs.run("mkdir", "-p", Captures.folder());
            Programs.run("cp", "-r", Programs.ROOT.resolve("demo/bundled.plc"), capture);
            Programs.runIn(Programs.ROOT, Programs.PATHLINE, "analyze", capture, "-o", report);
        }
        return report;
    }

    static void findDemoSources() {
        Ui.run(() -> SourceRules.save(List.of(new SourceRule("", Programs.ROOT.resolve("demo").toString()))));
    }

    static ReportEditor open(Path report) {
        ReportEditor editor = Ui.get(() -> ReportEditor.open(Ui.page(), report).orElseThrow());
        grid("functions");
        Ui.settle();
        return editor;
    }

    static void switchTo(PaneKind kind) {
        TabStrip tabs = Ui.find(TabStrip.class);
        Ui.click(tabs, () -> tabs.tabs().get(kind), 1, 1);
        awaitPane(kind);
    }

    static void split() {
        Ui.press("ctrl+underscore");
        Ui.awaitEqual(2, () -> Ui.all(Ui.window(), TabStrip.class).size());
        Ui.settle();
    }

    static void awaitPane(PaneKind kind) {
        Ui.awaitEqual(kind, () -> Ui.page().getActiveEditor() instanceof ReportEditor editor ? editor.kind() : null);
        Ui.settle();
    }

    /** A visible grid, once it has rows. A report opens on the Timeline, so asking for the functions goes to them. */
    static Grid grid(String id) {
        if (id.equals("functions")) {
            Ui.awaitTrue("the Functions pane", () -> {
                Ui.all(Ui.window(), TimelinePane.class)
                        .forEach(pane -> pane.timeline().site().navigate(PaneKind.FUNCTIONS, null));
                return Ui.all(Ui.window(), Grid.class).stream().anyMatch(grid -> id.equals(grid.getData("id")));
            });
        }
        return Ui.find(Ui.window(), Grid.class, grid -> id.equals(grid.getData("id")) && !grid.rows().isEmpty());
    }

    /** What the grid shows in some columns: a row a line, with spaces between the cells. */
    static List<String> shown(Grid grid, String... columns) {
        return Ui.get(() -> grid.rows().stream().map(row -> shown(grid, row, columns)).toList());
    }

    static String shown(Grid grid, Row row, String... columns) {
        return Arrays.stream(columns)
                .map(name -> grid.visibleColumns().stream().filter(column -> column.name().equals(name))
                        .findFirst().orElseThrow().textOf(row).replace(",", ""))
                .collect(Collectors.joining(" "));
    }

    static void awaitSelected(Grid grid, String column, String text) {
        Ui.awaitEqual(text, () -> grid.selected().map(row -> shown(grid, row, column)).orElse(""));
    }

    /** Clicks the first cell of the column whose first word is the text. */
    static void clickCell(Grid grid, String column, String text, int button, int times) {
        int index = Ui.await(() -> grid.indexOf(row -> (shown(grid, row, column) + " ").startsWith(text + " ")),
                found -> found >= 0, text);
        Ui.run(() -> grid.reveal(index));
        Ui.click(grid, () -> grid.cellBounds(index, column), button, times);
    }

    static void select(Grid grid, String function) {
        clickCell(grid, "function", function, 1, 1);
        awaitSelected(grid, "function", function);
        Ui.settle();
    }

    static void clickHeader(Grid grid, String column, int button) {
        Ui.click(grid, () -> grid.cellBounds(-1, column), button, 1);
    }

    static void filter(String text) {
        Ui.type(Ui.find(Ui.window(), Text.class, box -> (box.getStyle() & SWT.SEARCH) != 0), text);
    }

    /** Waits for a caption or notice that says this. */
    static Surface awaitText(String text) {
        return Ui.find(Ui.window(), Surface.class,
                surface -> !(surface instanceof Grid) && surface.spoken().contains(text));
    }

    /** Waits for a text editor on the file, and returns the line of its caret, from 1. */
    static int awaitSource(String name) {
        Ui.awaitEqual(name, () -> Ui.page().getActiveEditor().getTitle());
        ISelectionProvider caret = Ui.get(() -> ((ITextEditor) Ui.page().getActiveEditor()).getSelectionProvider());
        return Ui.await(() -> ((ITextSelection) caret.getSelection()).getStartLine() + 1, line -> line > 1,
                "the caret to move");
    }

    /** The heat column of the editor in front, once it has something to show. */
    static Canvas ruler() {
        return Ui.find(Ui.window(), Canvas.class, canvas -> heatOf(canvas) != null && heatOf(canvas).getWidth() > 0);
    }

    static HeatColumn heatOf(Canvas ruler) {
        return Ui.get(() -> (HeatColumn) ruler.getData(HeatColumn.class.getName()));
    }

    static DataView dataView() {
        return Ui.get(() -> (DataView) Ui.page().showView(DataView.ID));
    }

    static void startCapture(String command) {
        dataView();
        Ui.type(Ui.find(Ui.window(), Combo.class, combo -> "subject".equals(combo.getData("id"))), command);
        Ui.clickTool("Start");
    }

    /** A capture in Streamline Data, or a report that has none there. */
    static void clickEntry(String name, int button, int times) {
        Tree tree = Ui.find(Ui.window(), Tree.class, each -> "captures".equals(each.getData("id")));
        Callable<Optional<TreeItem>> search =
                () -> Arrays.stream(tree.getItems()).filter(item -> item.getText().startsWith(name + "  ")).findFirst();
        Ui.await(search, Optional::isPresent, name + " in the list");
        Ui.settle();
        Callable<Rectangle> shown = () -> search.call().orElseThrow().getBounds().intersection(tree.getClientArea());
        Ui.awaitTrue(name + " to come into view", () -> {
            TreeItem item = search.call().orElseThrow();
            tree.setTopItem(item);
            return shown.call().height == item.getBounds().height;
        });
        // The rows move when the list is read again, and a click may then land on one that is about to go.
        for (int attempt = 0; attempt < CLICK_ATTEMPTS; attempt++) {
            Ui.click(tree, shown, button, times);
            if (times > 1 || Ui.holdsSoon(() -> tree.isFocusControl()
                    && List.of(tree.getSelection()).equals(List.of(search.call().orElseThrow())))) {
                return;
            }
        }
        throw new AssertionError(name + " cannot be selected");
    }

    final void picture(String title) {
        if (PICTURES != null) {
            Ui.pause(1200);
            Ui.screenshot(Path.of(PICTURES, getClass().getSimpleName() + "-" + title + ".png"));
        }
    }
}
