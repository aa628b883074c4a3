package org.pathline.ui.internal.data;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.ActionContributionItem;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.action.ToolBarManager;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.Abilities;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** The top of Streamline Data: the target, what to profile there, and the buttons that start and stop. */
final class Launcher {
    private final Runnable onSettingsChanged = this::show;
    private final Action start = Actions.push(Messages.get("data.start"), Icon.START, this::start);
    private final Action stop = Actions.push(Messages.get("data.stop"), Icon.STOP, Launcher::stop);
    private final Action discard = Actions.push(Messages.get("data.discard"), Icon.DISCARD,
            () -> recording().ifPresent(CaptureJob::askToDiscard));
    private final Action options = Actions.push(Messages.get("data.options"), Icon.OPTIONS,
            () -> edit(CaptureOptionsDialog::new));
    private final Action counters = Actions.push(Messages.get("data.counters"), Icon.COUNTERS,
            () -> edit(CountersDialog::new));
    private final AddressField address;
    private final Combo subject;
    private final Caption status;
    private final ProgressStrip progress;

    Launcher(Composite parent) {
        Composite form = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(3).extendedMargins(8, 3, 6, 3).spacing(4, 3).applyTo(form);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(form);
        icon(form, Icon.TARGET, Messages.get("target.address.help"));
        address = new AddressField(form, this::showStatus);
        tools(form, 1, Actions.push(Messages.get("browse.tool"), Icon.DISCOVER, address::browse));
        icon(form, Icon.COMMAND, Messages.get("data.subject"));
        subject = new Combo(form, SWT.DROP_DOWN);
        subject.setData("id", "subject");
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(40, SWT.DEFAULT)
                .applyTo(subject);
        tools(form, 1, Actions.push(Messages.get("data.chooseProgram"), Icon.FOLDER, this::chooseProgram));
        tools(form, 3, start, stop, discard, options, counters);
        status = new Caption(parent, true);
        progress = new ProgressStrip(parent);
        subject.addListener(SWT.Modify, event -> showStatus());
        subject.addListener(SWT.DefaultSelection, event -> start());
        NextCapture.listeners().add(onSettingsChanged);
        form.addListener(SWT.Dispose, event -> {
            NextCapture.listeners().remove(onSettingsChanged);
            NextCapture.set(typed());
        });
        show();
    }

    private static void icon(Composite form, Icon icon, String tip) {
        Label label = new Label(form, SWT.NONE);
        label.setImage(icon.image());
        label.setToolTipText(tip);
    }

    private void tools(Composite form, int columns, Action... actions) {
        ToolBarManager buttons = new ToolBarManager(SWT.FLAT | SWT.RIGHT);
        for (Action action : actions) {
            ActionContributionItem item = new ActionContributionItem(action);
            item.setMode(action == start || action == stop ? ActionContributionItem.MODE_FORCE_TEXT : 0);
            if (action == options) {
                buttons.add(new Separator());
            }
            buttons.add(item);
        }
        // In a narrow view, the row of tools must not push the fields' own tools out of sight.
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).span(columns, 1)
                .hint(columns > 1 ? 1 : SWT.DEFAULT, SWT.DEFAULT).applyTo(buttons.createControl(form));
        form.addListener(SWT.Dispose, event -> buttons.dispose());
    }

    List<Action> dialogs() {
        return List.of(options, counters);
    }

    void setFocus() {
        subject.setFocus();
    }

    /** Which setting the second field stands for. */
    private static Key subjectKey() {
        return switch (NextCapture.settings().scope()) {
            case PROCESSES -> Key.PID;
            case WAIT -> Key.WAIT;
            default -> Key.COMMAND;
        };
    }

    private CaptureSettings typed() {
        return NextCapture.settings().with(Key.TARGET, address.text()).with(subjectKey(), subject.getText().strip());
    }

    private void show() {
        CaptureSettings settings = NextCapture.settings();
        String text = String.join(" ", settings.all(subjectKey()));
        address.show(settings.get(Key.TARGET));
        subject.setItems(NextCapture.history(subjectKey()).toArray(String[]::new));
        subject.setText(text);
        // The end of a command tells more than the folders at its start.
        subject.setSelection(new Point(text.length(), text.length()));
        subject.setToolTipText(Formats.withoutMnemonics(text));
        showStatus();
    }

    void offer(String command) {
        NextCapture.remember(Key.COMMAND, command);
        NextCapture.set(typed().with(Key.PID, "").with(Key.WAIT, "").with(Key.COMMAND, command));
        show();
    }

    private void chooseProgram() {
        Fields.choosePath(subject.getShell(), false)
                .ifPresent(file -> offer(CaptureSettings.DEFAULT.withCommand(List.of(file)).get(Key.COMMAND)));
    }

    private void edit(Function<Shell, FormDialog> dialog) {
        NextCapture.set(typed());
        dialog.apply(subject.getShell()).open();
        show();
    }

    private void start() {
        if (start.isEnabled()) {
            NextCapture.remember(Key.TARGET, address.text());
            NextCapture.remember(subjectKey(), subject.getText().strip());
            NextCapture.set(typed());
            new CaptureJob(NextCapture.settings()).start();
            show();
        }
    }

    private static Optional<CaptureJob> recording() {
        return TaskJob.running().stream().filter(CaptureJob.class::isInstance).map(CaptureJob.class::cast).findFirst();
    }

    /** An analysis is stopped only when there is no capture to stop. */
    private static void stop() {
        recording().ifPresentOrElse(TaskJob::stop, TaskJob::stopAll);
    }

    void showStatus() {
        List<TaskJob> tasks = TaskJob.running();
        Optional<CaptureJob> capture = recording();
        start.setEnabled(capture.isEmpty());
        stop.setEnabled(!tasks.isEmpty());
        discard.setEnabled(capture.isPresent());
        progress.show(capture.isPresent() || tasks.isEmpty() ? OptionalDouble.empty()
                : OptionalDouble.of(tasks.get(tasks.size() - 1).share()));
        if (capture.isPresent()) {
            boolean hasBegun = capture.get().progress().filter(event -> event.elapsedNs() > 0).isPresent();
            status.show(hasBegun ? Messages.get("data.recording") : "", capture.get().status());
        } else if (!tasks.isEmpty()) {
            status.show(progress.spoken(), tasks.get(tasks.size() - 1).status());
        } else {
            showPlan(typed());
        }
    }

    /** What Start would do, beyond what the two fields say. */
    private void showPlan(CaptureSettings settings) {
        String scope = switch (settings.scope()) {
            case COMMAND -> "";
            case PROCESSES -> Messages.get("data.plan.processes");
            case SYSTEM -> Messages.get("data.plan.system");
            case WAIT -> Messages.get("data.plan.wait");
        };
        if (scope.isEmpty() && !settings.isOn(Key.COMMAND) && !Abilities.assumed(settings).isGatord()) {
            status.show("", Messages.get("data.hint.command"));
            return;
        }
        List<String> events = settings.all(Key.EVENT);
        status.show(Messages.get("data.ready"), Formats.join(scope,
                FormDialog.parseTime(settings.get(Key.DURATION)).filter(time -> !time.isZero())
                        .map(time -> Formats.seconds(time.toNanos() / 1e9)).orElse(""),
                events.size() > 1 ? Messages.get("counters.count", events.size()) : String.join("", events),
                NextCapture.configuration()));
    }
}
