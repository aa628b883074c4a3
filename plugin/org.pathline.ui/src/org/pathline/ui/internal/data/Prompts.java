package org.pathline.ui.internal.data;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.window.Window;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.PlatformUI;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Formats;

/** Puts a question to the user from a background thread, and waits for the answer. */
final class Prompts {
    private static final long POLL_MS = 100;
    private static final int LONGEST_QUESTION = 2000;

    /** What was typed, and whether it is to be kept. */
    record Secret(String text, boolean isKept) {
    }

    private Prompts() {
    }

    static Shell shell() {
        return PlatformUI.getWorkbench().getModalDialogShellProvider().getShell();
    }

    /** Cancel is the default, so that a stray Enter agrees to nothing. */
    static boolean confirm(String title, String question, String yes, BooleanSupplier isMoot) {
        return await(() -> new MessageDialog(shell(), title, null, plain(question), MessageDialog.WARNING, 1, yes,
                IDialogConstants.CANCEL_LABEL), isMoot).isPresent();
    }

    /** Shows a text until it is moot, or until the user cancels. */
    static void tell(String title, String text, BooleanSupplier isMoot) {
        await(() -> new MessageDialog(shell(), title, null, plain(text), MessageDialog.INFORMATION, 0,
                IDialogConstants.CANCEL_LABEL), isMoot);
    }

    /** {@code keep} labels a check box; an empty one leaves the box out. */
    static Optional<Secret> askSecret(String title, String question, String keep, boolean isKept,
            BooleanSupplier isMoot) {
        return await(() -> new SecretDialog(title, plain(question), keep, isKept), isMoot).map(dialog -> dialog.answer);
    }

    /** A server chooses some of the words. */
    private static String plain(String text) {
        return Formats.withoutMnemonics(
                text.substring(0, Math.min(text.length(), LONGEST_QUESTION)).replaceAll("[\\p{Cntrl}&&[^\n]]", "")
                        .strip());
    }

    /** The dialog, if its first button closed it. A question that has become moot is taken off the screen. */
    private static <T extends MessageDialog> Optional<T> await(Supplier<T> maker, BooleanSupplier isMoot) {
        CompletableFuture<Optional<T>> outcome = new CompletableFuture<>();
        AtomicReference<T> shown = new AtomicReference<>();
        Activator.later(() -> {
            if (!outcome.isDone()) {
                shown.set(maker.get());
                outcome.complete(shown.get().open() == Window.OK ? Optional.of(shown.get()) : Optional.empty());
            }
        });
        while (!outcome.isDone()) {
            java.util.concurrent.locks.LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MS));
            if (isMoot.getAsBoolean() || !PlatformUI.isWorkbenchRunning() || PlatformUI.getWorkbench().isClosing()) {
                outcome.complete(Optional.empty());
                Activator.later(() -> Optional.ofNullable(shown.get()).ifPresent(Window::close));
            }
        }
        return outcome.join();
    }

    private static final class SecretDialog extends MessageDialog {
        private final String keepLabel;
        private Secret answer;
        private Text secret;
        private Button keep;

        SecretDialog(String title, String question, String keepLabel, boolean isKept) {
            super(shell(), title, null, question, QUESTION, 0, IDialogConstants.OK_LABEL,
                    IDialogConstants.CANCEL_LABEL);
            this.keepLabel = keepLabel;
            answer = new Secret("", isKept);
        }

        @Override
        protected Control createCustomArea(Composite parent) {
            Composite area = Fields.group(parent, 1);
            GridDataFactory.fillDefaults().grab(true, false).applyTo(area);
            secret = new Text(area, SWT.BORDER | SWT.PASSWORD);
            GridDataFactory.fillDefaults().grab(true, false).applyTo(secret);
            keep = new Button(area, SWT.CHECK);
            keep.setText(keepLabel);
            keep.setSelection(answer.isKept());
            Fields.setShown(!keepLabel.isEmpty(), keep);
            return area;
        }

        @Override
        protected void buttonPressed(int id) {
            answer = new Secret(secret.getText(), keep.getSelection());
            super.buttonPressed(id);
        }
    }
}
