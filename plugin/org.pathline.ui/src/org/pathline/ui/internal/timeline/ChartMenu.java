package org.pathline.ui.internal.timeline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.window.Window;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.Row;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.FileChoice;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;

/** The commands that add, change and share charts. */
final class ChartMenu {
    private static final String[] PATTERNS = {"*" + LayoutFile.SUFFIX, "*"};

    private final Timeline timeline;
    private final Control owner;
    private final Consumer<Chart> onAdd;
    private final LayoutFile snippets;

    ChartMenu(Timeline timeline, Control owner, Consumer<Chart> onAdd) {
        this.timeline = timeline;
        this.owner = owner;
        this.onAdd = onAdd;
        snippets = LayoutFile.use(LayoutFile.snippets(), owner, this::showProblem);
    }

    private void showProblem() {
        if (!snippets.problem().isEmpty()) {
            timeline.complain(snippets.problem());
        }
    }

    static Action check(String text, boolean isChecked, Runnable work) {
        Action action = Actions.toggle(text, null, isOn -> work.run());
        action.setChecked(isChecked);
        return action;
    }

    /** JFace takes what follows an at sign or a tab for an accelerator. */
    private static String plain(String text) {
        return Formats.withoutMnemonics(Formats.printable(text)) + "\t";
    }

    private Action setting(String text, boolean isChecked, Runnable change) {
        return check(text, isChecked, () -> {
            change.run();
            timeline.save();
        });
    }

    private List<Chart> saved() {
        return snippets.layout() == null ? new ArrayList<>() : snippets.layout().charts;
    }

    void create() {
        Chart chart = Chart.of("", "", "");
        if (new ChartDialog(owner.getShell(), timeline, chart).open() == Window.OK) {
            onAdd.accept(chart);
        }
    }

    void edit(Chart chart) {
        if (new ChartDialog(owner.getShell(), timeline, chart).open() == Window.OK) {
            timeline.save();
        }
    }

    void correlate(Chart first) {
        new CorrelationDialog(owner.getShell(), timeline, first).open();
    }

    /** What is about one chart. */
    void fillFor(IMenuManager menu, Chart chart, boolean hasCores) {
        menu.add(Actions.push(Messages.get("chart.edit"), Icon.OPTIONS, () -> edit(chart)));
        MenuManager style = new MenuManager(Messages.get("chart.style"));
        for (Chart.Style each : Chart.Style.values()) {
            style.add(setting(ChartDialog.titleOf(each), chart.style == each, () -> chart.style = each));
        }
        style.add(new Separator());
        style.add(setting(Messages.get("chart.logarithmic"), chart.isLogarithmic,
                () -> chart.isLogarithmic = !chart.isLogarithmic));
        if (chart.series.size() > 1) {
            style.add(
                    setting(Messages.get("chart.stacked"), chart.isStacked, () -> chart.isStacked = !chart.isStacked));
        }
        menu.add(style);
        if (hasCores && timeline.clusters().size() > 1) {
            menu.add(lanes(Messages.get("chart.byCluster"), chart, Chart.Lanes.CLUSTERS));
        }
        if (hasCores) {
            menu.add(lanes(Messages.get("chart.byCore"), chart, Chart.Lanes.CORES));
        }
        menu.add(Actions.push(Messages.get("chart.correlateWith"), null, () -> correlate(chart)));
        menu.add(Actions.push(Messages.get("chart.saveSnippet"), null, () -> keep(List.of(chart))));
        menu.add(Actions.push(chart.origin.isEmpty() ? Messages.get("chart.remove") : Messages.get("chart.hide"), null,
                () -> {
                    timeline.layout().remove(chart);
                    timeline.save();
                }));
    }

    private Action lanes(String text, Chart chart, Chart.Lanes lanes) {
        return setting(text, chart.lanes == lanes, () -> chart.lanes = chart.lanes == lanes ? Chart.Lanes.NONE : lanes);
    }

    /** What is about them all. */
    void fill(IMenuManager menu) {
        menu.add(Actions.push(Messages.get("chart.new"), Icon.ADD_CHART, this::create));
        menu.add(readyMade());
        menu.add(own());
        MenuManager shown = new MenuManager(Messages.get("chart.show"));
        for (Chart chart : timeline.layout().charts) {
            shown.add(chart.isHidden ? check(plain(chart.label()), false, () -> onAdd.accept(chart))
                    : setting(plain(chart.label()), true, () -> chart.isHidden = true));
        }
        menu.add(shown);
        menu.add(new Separator());
        menu.add(Actions.push(Messages.get("chart.correlate"), null, () -> correlate(null)));
    }

    private MenuManager readyMade() {
        MenuManager menu = new MenuManager(Messages.get("chart.snippets"));
        for (Row row : timeline.facts().snippets().stream().filter(snippet -> !snippet.hasValue("chart"))
                .sorted(Comparator.comparing(snippet -> !snippet.flag("is_available"))).toList()) {
            String title = row.text("title");
            Action action = Actions.push(
                    plain(row.flag("is_available") ? title
                            : Messages.get("chart.needs", title, row.text("missing").replace(" ", ", "))),
                    null, () -> onAdd.accept(Chart.of(title, row.text("expression"), row.text("unit"))));
            action.setEnabled(row.flag("is_available"));
            menu.add(action);
        }
        return menu;
    }

    private MenuManager own() {
        MenuManager menu = new MenuManager(Messages.get("chart.ownSnippets"));
        MenuManager forget = new MenuManager(Messages.get("chart.forget"));
        for (Chart snippet : saved()) {
            menu.add(Actions.push(plain(snippet.label()), null, () -> onAdd.accept(new Chart().resemble(snippet))));
            forget.add(Actions.push(plain(snippet.label()), null, () -> {
                saved().remove(snippet);
                snippets.save();
            }));
        }
        menu.add(new Separator());
        menu.add(Actions.push(Messages.get("chart.import"), Icon.FOLDER, this::importSnippets));
        Action export = Actions.push(Messages.get("chart.export"), Icon.EXPORT, this::exportSnippets);
        export.setEnabled(!saved().isEmpty());
        menu.add(export);
        menu.add(forget);
        return menu;
    }

    /** A snippet replaces an earlier one of its title. */
    private void keep(List<Chart> charts) {
        for (Chart chart : charts) {
            saved().removeIf(snippet -> snippet.label().equals(chart.label()));
            saved().add(new Chart().resemble(chart));
        }
        if (snippets.layout() != null) {
            snippets.save();
        }
    }

    private void importSnippets() {
        FileChoice.toOpen(owner.getShell(), Messages.get("chart.import.title"), PATTERNS).ifPresent(this::take);
    }

    private void exportSnippets() {
        FileChoice
                .toSave(owner.getShell(), Messages.get("chart.export.title"), "snippets" + LayoutFile.SUFFIX, PATTERNS)
                .ifPresent(file -> LayoutFile.write(file, snippets.layout(), timeline::complain));
    }

    /** A report's layout will do too: its own charts become snippets. */
    private void take(Path file) {
        Jobs.start(Messages.get("layout.job"), () -> {
            try {
                List<Chart> charts =
                        LayoutFile.read(file).charts.stream().filter(chart -> chart.origin.isEmpty()).toList();
                if (charts.isEmpty()) {
                    throw new IOException(Messages.get("layout.noSnippets"));
                }
                Activator.later(() -> keep(charts));
            } catch (IOException e) {
                Errors.show(Messages.get("chart.importFailed"),
                        Messages.get("layout.unusable", file, LayoutFile.reason(e)),
                        Messages.get("chart.importRemedy"));
            }
        });
    }
}
