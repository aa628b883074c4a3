package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.ActionContributionItem;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.ToolBarManager;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.DirectoryDialog;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.ui.part.ViewPart;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** Streamline Data: starts and stops captures, and lists them with their reports. */
public final class DataView extends ViewPart {
    public static final String ID = Activator.ID + ".data";
    private static final int REMEMBERED_COMMANDS = 12;

    private final Runnable onTasksChanged = this::showTasks;
    private final Action start = Actions.push(Messages.get("data.start"), Icon.START, this::start);
    private final Action stop = Actions.push(Messages.get("data.stop"), Icon.STOP, DataView::stop);
    private final Action options = Actions.push(Messages.get("data.options"), Icon.OPTIONS, () -> {
        new CaptureOptionsDialog(getSite().getShell()).open();
        showTasks();
    });
    private Combo subject;
    private Caption status;
    private CaptureList list;
    private int listedChanges = -1;

    /** The commands that were profiled, newest first. */
    private static String[] commands() {
        return Objects.requireNonNullElse(Activator.settings("capture").getArray("commands"), new String[0]);
    }

    /** Puts a command above the start button. */
    public void offer(String command) {
        String[] commands = Stream.concat(Stream.of(command), Arrays.stream(commands())).filter(each -> !each.isEmpty())
                .distinct().limit(REMEMBERED_COMMANDS).toArray(String[]::new);
        Activator.settings("capture").put("commands", commands);
        subject.setItems(commands);
        subject.setText(command);
        subject.setToolTipText(Formats.withoutMnemonics(command));
    }

    @Override
    public void createPartControl(Composite parent) {
        Composite root = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(root);
        createLauncher(root);
        status = new Caption(root, true);
        list = new CaptureList(root);
        IMenuManager menu = getViewSite().getActionBars().getMenuManager();
        menu.add(Actions.push(Messages.get("data.openFile"), Icon.REPORT,
                () -> Optional.ofNullable(new FileDialog(root.getShell(), SWT.OPEN).open()).map(Path::of)
                        .ifPresent(Captures::open)));
        menu.add(Actions.push(Messages.get("data.openCapture"), Icon.CAPTURE,
                () -> Optional.ofNullable(new DirectoryDialog(root.getShell()).open()).map(Path::of)
                        .ifPresent(Captures::open)));
        menu.add(options);
        menu.add(Actions.push(Messages.get("data.refresh"), Icon.REFRESH, list::refresh));
        TaskJob.listeners().add(onTasksChanged);
        showTasks();
    }

    private void createLauncher(Composite parent) {
        Composite row = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().extendedMargins(6, 6, 6, 3).spacing(0, 3).applyTo(row);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(row);
        subject = new Combo(row, SWT.DROP_DOWN);
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(40, SWT.DEFAULT)
                .applyTo(subject);
        offer(Arrays.stream(commands()).findFirst().orElse(""));
        subject.addListener(SWT.DefaultSelection, event -> start());
        ToolBarManager buttons = new ToolBarManager(SWT.FLAT | SWT.RIGHT);
        for (Action action : List.of(start, stop)) {
            ActionContributionItem item = new ActionContributionItem(action);
            item.setMode(ActionContributionItem.MODE_FORCE_TEXT);
            buttons.add(item);
        }
        buttons.add(Actions.push(Messages.get("data.chooseProgram"), Icon.FOLDER, this::chooseProgram));
        buttons.add(options);
        buttons.createControl(row);
        row.addListener(SWT.Dispose, event -> buttons.dispose());
    }

    private void chooseProgram() {
        String program = new FileDialog(subject.getShell(), SWT.OPEN).open();
        if (program != null) {
            offer(DebugPlugin.renderArguments(new String[]{program}, null));
        }
    }

    private void start() {
        if (!start.isEnabled()) {
            return;
        }
        try {
            String text = subject.getText().strip();
            new CaptureJob(CaptureSettings.load().toRequest(text)).start();
            offer(text);
            showTasks();
        } catch (PathlineException e) {
            Errors.show(Messages.get("capture.failed"), e);
        }
    }

    /** An analysis is stopped only when there is no capture to stop. */
    private static void stop() {
        TaskJob.running().stream().filter(CaptureJob.class::isInstance).findFirst().ifPresentOrElse(TaskJob::stop,
                TaskJob::stopAll);
    }

    private void showTasks() {
        List<TaskJob> tasks = TaskJob.running();
        start.setEnabled(tasks.stream().noneMatch(CaptureJob.class::isInstance));
        stop.setEnabled(!tasks.isEmpty());
        String hint = switch (CaptureSettings.load().scope()) {
            case COMMAND -> Messages.get("data.hint.command");
            case PROCESSES -> Messages.get("data.hint.processes");
            case SYSTEM -> Messages.get("data.hint.system");
        };
        if (tasks.isEmpty()) {
            status.show("", hint);
        } else {
            status.show(start.isEnabled() ? Messages.get("data.analysing") : Messages.get("data.recording"),
                    tasks.get(tasks.size() - 1).status());
        }
        if (listedChanges != TaskJob.changes()) {
            listedChanges = TaskJob.changes();
            list.refresh();
        }
    }

    @Override
    public void setFocus() {
        subject.setFocus();
        // The command line may have added captures meanwhile.
        list.refresh();
    }

    @Override
    public void dispose() {
        TaskJob.listeners().remove(onTasksChanged);
        super.dispose();
    }
}
