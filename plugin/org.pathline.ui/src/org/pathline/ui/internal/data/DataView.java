package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.IToolBarManager;
import org.eclipse.jface.action.ToolBarManager;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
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
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** Streamline Data: starts and stops captures, and lists them with their reports. */
public final class DataView extends ViewPart {
    public static final String ID = Activator.ID + ".data";
    private static final int REMEMBERED_COMMANDS = 12;

    private final Runnable onTasksChanged = this::showTasks;
    private final Action start = Actions.push(Messages.get("data.start"), Icon.START, this::start);
    private final Action stop = Actions.push(Messages.get("data.stop"), Icon.STOP, TaskJob::stopAll);
    private Combo subject;
    private Caption status;
    private CaptureList list;
    private List<TaskJob> shownTasks = List.of();

    /** The commands that were profiled, newest first. */
    private static String[] commands() {
        return Objects.requireNonNullElse(Activator.settings("capture").getArray("commands"), new String[0]);
    }

    /** Puts a command beside the start button. */
    public void offer(String command) {
        String[] commands = Stream.concat(Stream.of(command), Arrays.stream(commands())).filter(each -> !each.isEmpty())
                .distinct().limit(REMEMBERED_COMMANDS).toArray(String[]::new);
        Activator.settings("capture").put("commands", commands);
        subject.setItems(commands);
        subject.setText(command);
        subject.setSelection(new Point(command.length(), command.length()));
    }

    @Override
    public void createPartControl(Composite parent) {
        Composite root = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(root);
        createLauncher(root);
        status = new Caption(root, true);
        list = new CaptureList(root);
        IToolBarManager tools = getViewSite().getActionBars().getToolBarManager();
        tools.add(Actions.push(Messages.get("data.openFile"), Icon.FOLDER,
                () -> Optional.ofNullable(new FileDialog(root.getShell(), SWT.OPEN).open()).map(Path::of)
                        .ifPresent(Captures::open)));
        IMenuManager menu = getViewSite().getActionBars().getMenuManager();
        menu.add(Actions.push(Messages.get("data.chooseProgram"), null, this::chooseProgram));
        menu.add(Actions.push(Messages.get("data.openCapture"), Icon.CAPTURE,
                () -> Optional.ofNullable(new DirectoryDialog(root.getShell()).open()).map(Path::of)
                        .ifPresent(Captures::open)));
        menu.add(Actions.push(Messages.get("data.refresh"), Icon.REFRESH, list::refresh));
        TaskJob.listeners().add(onTasksChanged);
        showTasks();
        list.refresh();
    }

    private void createLauncher(Composite parent) {
        Composite row = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(2).extendedMargins(6, 2, 5, 5).spacing(2, 0).applyTo(row);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(row);
        subject = new Combo(row, SWT.DROP_DOWN);
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(40, SWT.DEFAULT)
                .applyTo(subject);
        offer(Arrays.stream(commands()).findFirst().orElse(""));
        subject.addListener(SWT.DefaultSelection, event -> start());
        ToolBarManager buttons = new ToolBarManager(SWT.FLAT);
        buttons.add(start);
        buttons.add(stop);
        buttons.add(Actions.push(Messages.get("data.options"), Icon.OPTIONS, () -> {
            new CaptureOptionsDialog(row.getShell()).open();
            showTasks();
        }));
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
                    tasks.get(0).status());
        }
        if (!tasks.equals(shownTasks)) {
            shownTasks = tasks;
            list.refresh();
        }
    }

    @Override
    public void setFocus() {
        subject.setFocus();
    }

    @Override
    public void dispose() {
        TaskJob.listeners().remove(onTasksChanged);
        super.dispose();
    }
}
