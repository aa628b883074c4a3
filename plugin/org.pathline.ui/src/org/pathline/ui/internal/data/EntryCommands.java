package org.pathline.ui.internal.data;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.dialogs.InputDialog;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.window.Window;
import org.eclipse.swt.program.Program;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.FileChoice;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.compare.Comparisons;

/** What can be done with the entries that are selected in Streamline Data. */
final class EntryCommands {
    private final Shell shell;
    private final List<Entry> selected;
    private final List<Entry> all;

    EntryCommands(Shell shell, List<Entry> selected, List<Entry> all) {
        this.all = all;
        this.shell = shell;
        this.selected = selected;
    }

    void fill(IMenuManager menu) {
        boolean isIdle = isIdle();
        boolean isOne = selected.size() == 1;
        add(menu, Messages.get("data.open"), Icon.REPORT, !selected.isEmpty(), this::open);
        add(menu, Messages.get("editor.analyze"), Icon.ANALYZE, isOne && isIdle && !selected.get(0).isReport(),
                () -> analyze(selected.get(0)));
        menu.add(new Separator());
        Optional<Entry> previous = isOne && isIdle ? previousRun(selected.get(0)) : Optional.empty();
        add(menu, Messages.get("data.compare"), Icon.COMPARE, isIdle && !isOne, () -> compare(selected));
        add(menu, Messages.get("data.comparePrevious"), null, previous.isPresent(),
                () -> compare(List.of(previous.orElseThrow(), selected.get(0))));
        menu.add(new Separator());
        add(menu, Messages.get("data.rename"), null, isOne && isIdle, this::rename);
        add(menu, Messages.get("data.delete"), Icon.DELETE, isIdle, this::delete);
        add(menu, Messages.get("data.reveal"), Icon.FOLDER, isOne, this::reveal);
        menu.add(new Separator());
        add(menu, Messages.get("data.export"), Icon.EXPORT, isIdle, this::export);
    }

    private static void add(IMenuManager menu, String text, Icon icon, boolean isEnabled, Runnable work) {
        Action action = Actions.push(text, icon, work);
        action.setEnabled(isEnabled);
        menu.add(action);
    }

    /** Files that are being written are left alone. */
    private boolean isIdle() {
        return !selected.isEmpty() && selected.stream().flatMap(Entry::withReports).noneMatch(Entry::isBusy);
    }

    private List<Path> paths() {
        return selected.stream().flatMap(Entry::withReports).map(Entry::path).distinct().toList();
    }

    /** A capture stands for its newest report. */
    void open() {
        for (Entry entry : selected) {
            if (entry.isReport()) {
                Captures.open(entry.path());
            } else if (!entry.reports().isEmpty()) {
                Captures.open(entry.reports().get(0).path());
            } else if (!entry.isBusy()) {
                analyze(entry);
            }
        }
    }

    private void analyze(Entry capture) {
        if (capture.reports().isEmpty()) {
            AnalysisJob.analyze(capture.path());
        } else {
            AnalyzeDialog.open(shell, capture.path(), capture.reports().get(0).path());
        }
    }

    /** The latest before it whose name differs only in its number, or else simply the latest. */
    private Optional<Entry> previousRun(Entry run) {
        return all.stream()
                .filter(entry -> entry.started().isBefore(run.started()) && !entry.isDamaged() && !entry.isBusy()
                        && !entry.reports().contains(run))
                .max(Comparator.comparing((Entry entry) -> entry.series().equals(run.series()))
                        .thenComparing(Entry::started));
    }

    private void compare(List<Entry> runs) {
        List<Path> oldestFirst = runs.stream().sorted(Comparator.comparing(Entry::started))
                .map(run -> run.reports().isEmpty() ? run.path() : run.reports().get(0).path()).toList();
        if (oldestFirst.size() == 2) {
            Comparisons.open(oldestFirst.subList(0, 1), oldestFirst.subList(1, 2));
        } else {
            Comparisons.choose(shell, oldestFirst);
        }
    }

    void delete() {
        String names = paths().stream().map(path -> path.getFileName().toString()).collect(Collectors.joining(", "));
        if (isIdle() && MessageDialog.openConfirm(shell, Messages.get("delete.title"),
                Formats.withoutMnemonics(Messages.get("delete.question", Formats.printable(names))))) {
            Captures.delete(paths());
        }
    }

    /** The reports that are named after a capture follow it. */
    private Map<Path, Path> movesTo(String name) {
        String old = Catalog.stem(selected.get(0).path());
        Map<Path, Path> moves = new LinkedHashMap<>();
        paths().stream().filter(path -> Catalog.stem(path).matches(Pattern.quote(old) + "( \\(\\d+\\))*"))
                .forEach(path -> moves.put(path,
                        Catalog.renamed(path, name + Catalog.stem(path).substring(old.length()))));
        return moves;
    }

    void rename() {
        if (selected.size() != 1 || !isIdle()) {
            return;
        }
        String old = Catalog.stem(selected.get(0).path());
        InputDialog dialog =
                new InputDialog(shell, Messages.get("files.rename"), Messages.get("files.rename.question"), old,
                        text -> {
                            if (text.isBlank() || text.strip().equals(old)) {
                                return "";
                            }
                            if (!Captures.isGoodName(text.strip())) {
                                return Messages.get("options.badName");
                            }
                            return movesTo(text.strip()).values().stream().anyMatch(Files::exists)
                                    ? Messages.get("files.rename.taken")
                                    : null;
                        });
        if (dialog.open() == Window.OK) {
            FileJobs.rename(movesTo(dialog.getValue().strip()));
        }
    }

    private void reveal() {
        Path path = selected.get(0).path();
        if (!Program.launch(path.getParent().toString())) {
            MessageDialog.openInformation(shell, Messages.get("files.reveal"),
                    Formats.withoutMnemonics(Messages.get("files.reveal.failed", path)));
        }
    }

    private void export() {
        FileChoice.toSave(shell, Messages.get("files.export"), Catalog.stem(selected.get(0).path()) + ".zip")
                .ifPresent(zip -> FileJobs.export(paths(), zip));
    }
}
