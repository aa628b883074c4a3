package org.pathline.tests;

import static org.junit.Assert.fail;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.util.Geometry;
import org.eclipse.swt.dnd.Clipboard;
import org.eclipse.swt.dnd.TextTransfer;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.eclipse.swt.widgets.ToolBar;
import org.eclipse.swt.widgets.ToolItem;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PlatformUI;
import org.pathline.ui.internal.Activator;

/** Reads the workbench on its own thread, and gives it real input through the X server. */
final class Ui {
    /** Long, because the machine may be busy. Only a failing test waits for it. */
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("pathline.patience", 90));
    static final Duration SOON = Duration.ofSeconds(3);
    static final long POLL_MS = 25;

    /** Work that may throw. */
    interface Work {
        void run() throws Exception;
    }

    private Ui() {
    }

    static Display display() {
        return PlatformUI.getWorkbench().getDisplay();
    }

    static IWorkbenchPage page() {
        return PlatformUI.getWorkbench().getWorkbenchWindows()[0].getActivePage();
    }

    static Shell window() {
        return page().getWorkbenchWindow().getShell();
    }

    /** A wait on the workbench's own thread would hold up what it waits for, so the reading starts again instead. */
    private static final class NotYet extends AssertionError {
        private static final long serialVersionUID = 1;

        NotYet(String message) {
            super(message);
        }
    }

    static <T> T get(Callable<T> reading) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            try {
                return getOnce(reading);
            } catch (NotYet e) {
                if (Display.getCurrent() != null || Instant.now().isAfter(deadline)) {
                    throw e;
                }
                pause(POLL_MS);
            }
        }
    }

    private static <T> T getOnce(Callable<T> reading) {
        FutureTask<T> task = new FutureTask<>(reading);
        if (Display.getCurrent() == null) {
            display().asyncExec(task);
        } else {
            task.run();
        }
        try {
            return task.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            if (e.getCause() instanceof NotYet notYet) {
                throw notYet;
            }
            throw new AssertionError(e.getCause() == null ? e : e.getCause());
        }
    }

    static void run(Work work) {
        get(() -> {
            work.run();
            return null;
        });
    }

    /** Waits until the reading, made on the workbench's thread, passes the test. */
    static <T> T await(Callable<T> reading, Predicate<T> test, String what) {
        Instant deadline = Instant.now().plus(PATIENCE);
        T value = get(reading);
        while (!test.test(value)) {
            if (Display.getCurrent() != null) {
                throw new NotYet("Waited for " + what + ", but saw " + value);
            }
            if (Instant.now().isAfter(deadline)) {
                fail("Waited for " + what + ", but saw " + value);
            }
            pause(POLL_MS);
            value = get(reading);
        }
        return value;
    }

    /** For input that may have missed its aim. It waits longer than a double click takes. */
    static boolean holdsSoon(Callable<Boolean> condition) {
        Instant deadline = Instant.now().plus(SOON);
        while (!get(condition) && Instant.now().isBefore(deadline)) {
            pause(POLL_MS);
        }
        return get(condition);
    }

    static void awaitEqual(Object expected, Callable<Object> reading) {
        await(reading, expected::equals, expected.toString());
    }

    static void awaitTrue(String what, Callable<Boolean> reading) {
        await(reading, Boolean::booleanValue, what);
    }

    static void pause(long milliseconds) {
        java.util.concurrent.locks.LockSupport.parkNanos(Duration.ofMillis(milliseconds).toNanos());
    }

    /** Waits until no job of Pathline runs, and the last one's result has been shown. */
    static void settle() {
        AtomicInteger idle = new AtomicInteger();
        // A result that is shown may start the next job, so one quiet moment is not enough.
        await(() -> idle
                .updateAndGet(count -> Job.getJobManager().find(Activator.JOB_FAMILY).length == 0 ? count + 1 : 0),
                count -> count >= 3, "the jobs to end");
    }

    /** The visible controls of a type, in and below the root. */
    static <T> List<T> all(Control root, Class<T> type) {
        return get(() -> below(root).filter(Control::isVisible).filter(type::isInstance).map(type::cast).toList());
    }

    private static Stream<Control> below(Control root) {
        return Stream.concat(Stream.of(root),
                root instanceof Composite parent ? Arrays.stream(parent.getChildren()).flatMap(Ui::below)
                        : Stream.empty());
    }

    static <T> T find(Control root, Class<T> type, Predicate<T> test) {
        return await(() -> all(root, type).stream().filter(test).findFirst(), Optional::isPresent,
                "a " + type.getSimpleName())
                .orElseThrow();
    }

    static <T> T find(Class<T> type) {
        return find(window(), type, any -> true);
    }

    static Shell dialog(String title) {
        Shell dialog = await(() -> Arrays.stream(display().getShells())
                .filter(shell -> shell.isVisible() && shell.getText().equals(title)).findFirst(), Optional::isPresent,
                "the dialog " + title).orElseThrow();
        Callable<Boolean> isActive = () -> display().getActiveShell() == dialog;
        // On a busy machine SWT can lose track of a focus that the window manager has given.
        if (!holdsSoon(isActive)) {
            run(dialog::forceActive);
        }
        awaitTrue("the dialog to be active", isActive);
        return dialog;
    }

    /** Clicks a button that closes the dialog. */
    static void close(Shell dialog, String button) {
        click(find(dialog, Button.class, each -> each.getText().replace("&", "").equals(button)));
        awaitTrue("the dialog to close", dialog::isDisposed);
        awaitTrue("the window to be active", () -> display().getActiveShell() != null);
    }

    /** Dismisses a message, and returns its text. */
    static String dismiss(String title) {
        Shell dialog = dialog(title);
        String text = get(() -> all(dialog, Label.class).stream().map(Label::getText).collect(Collectors.joining()));
        close(dialog, "OK");
        return text;
    }

    static void click(Control control) {
        click(control, () -> new Rectangle(0, 0, control.getSize().x, control.getSize().y), 1, 1);
    }

    /** In the middle of an area of the control. */
    static void click(Control control, Callable<Rectangle> area, int button, int times) {
        Point target = pointAt(control, area);
        Programs.run("xdotool", "mousemove", target.x + 12, target.y, "mousemove", target.x, target.y, "click",
                "--repeat",
                times, "--delay", 30, button);
    }

    /** In the screen's pixels. */
    static Point pointAt(Control control, Callable<Rectangle> area) {
        int scale = Integer.parseInt(System.getenv().getOrDefault("GDK_SCALE", "1"));
        Point point = get(() -> control.toDisplay(Geometry.centerPoint(area.call())));
        return new Point(point.x * scale, point.y * scale);
    }

    static void clickTool(String tip) {
        ToolItem item = await(() -> all(window(), ToolBar.class).stream().flatMap(bar -> Arrays.stream(bar.getItems()))
                .filter(each -> each.isEnabled()
                        && Objects.toString(each.getToolTipText(), each.getText()).startsWith(tip))
                .reduce((first, last) -> last), Optional::isPresent, "the tool " + tip).orElseThrow();
        click(get(item::getParent), item::getBounds, 1, 1);
    }

    static void press(String... keys) {
        Programs.run(Stream.concat(Stream.of("xdotool", "key"), Arrays.stream(keys)).toArray());
    }

    /** Replaces the text of a Text or a Combo. */
    static void type(Control control, String text) {
        click(control);
        awaitTrue("the focus", control::isFocusControl);
        run(() -> {
            if (control instanceof Combo combo) {
                combo.setText("");
            } else {
                ((Text) control).setText("");
            }
        });
        Programs.run("xdotool", "type", "--delay", 2, "--", text);
        awaitEqual(text, () -> control instanceof Combo combo ? combo.getText() : ((Text) control).getText());
    }

    static String clipboard() {
        Clipboard clipboard = new Clipboard(display());
        try {
            return Objects.toString(clipboard.getContents(TextTransfer.getInstance()), "");
        } finally {
            clipboard.dispose();
        }
    }

    static void screenshot(Path file) {
        Programs.run("import", "-window", "root", file);
    }
}
