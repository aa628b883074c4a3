package org.pathline.tests;

import static org.junit.Assert.assertTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

import org.eclipse.swt.dnd.Clipboard;
import org.eclipse.swt.dnd.TextTransfer;
import org.eclipse.swt.dnd.Transfer;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Menu;
import org.eclipse.swt.widgets.MenuItem;

/** Goes through context menus with the keyboard. */
final class Menus {
    private Menus() {
    }

    /** Chooses from the control's context menu, which is open. All texts but the last name submenus. */
    static void choose(Control control, String... texts) {
        Menu top = Ui.get(control::getMenu);
        walk(top, texts);
        Ui.awaitTrue("the menu to close", () -> !top.isVisible());
    }

    private static void walk(Menu top, String... texts) {
        Menu next = top;
        for (String text : texts) {
            Menu menu = next;
            Ui.awaitTrue("the menu", menu::isVisible);
            List<MenuItem> items = Ui.get(() -> Arrays.stream(menu.getItems())
                    .filter(item -> item.isEnabled() && !item.getText().isEmpty()).toList());
            int position = Ui.get(() -> (int) items.stream()
                    .takeWhile(item -> !item.getText().replace("&", "").startsWith(text)).count());
            next = Ui.get(items.get(position)::getMenu);
            Ui.press("Home");
            for (int step = 0; step < position; step++) {
                Ui.press("Down");
            }
            Ui.press(next == null ? "Return" : "Right");
        }
    }

    /** Likewise, for an entry that opens GTK's own file chooser. The workbench's thread may not answer meanwhile. */
    static void chooseFile(Control control, Path file, String title, String... texts) {
        Ui.run(() -> {
            Clipboard clipboard = new Clipboard(Ui.display());
            clipboard.setContents(new Object[]{file.toString()}, new Transfer[]{TextTransfer.getInstance()});
            clipboard.dispose();
        });
        walk(Ui.get(control::getMenu), texts);
        assertTrue("Waited for " + title, becomesActive(title::equals, Ui.PATIENCE));
        // Typing would race with the chooser's completion.
        Ui.press("ctrl+l", "ctrl+a", "ctrl+v");
        Instant deadline = Instant.now().plus(Ui.PATIENCE);
        // Enter is ignored until the chooser has read the folder.
        do {
            Ui.press("Return");
        } while (!becomesActive(other -> !other.equals(title), Ui.SOON) && Instant.now().isBefore(deadline));
        Ui.awaitTrue("the window to be active", () -> Ui.display().getActiveShell() != null);
    }

    private static boolean becomesActive(Predicate<String> title, Duration patience) {
        Instant deadline = Instant.now().plus(patience);
        while (!title.test(Programs.run("sh", "-c", "xdotool getactivewindow getwindowname 2>&1 || true").strip())) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            Ui.pause(Ui.POLL_MS);
        }
        return true;
    }
}
