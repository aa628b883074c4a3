package org.pathline.ui.internal.compare;

import java.util.List;
import java.util.stream.Collectors;

import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.editor.SideBar;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;

/** The top of the Compare editor: both sides with their selections, the data source, the verdict and the doubts. */
final class Header {
    private final Runs runs;
    private final List<SideBar> sides;
    private final Combo source;
    private final Verdict verdict;
    private final Notice banner;
    private final Loader loader;
    private final Loader sources;

    Header(Composite parent, Runs runs) {
        this.runs = runs;
        Composite row = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(7).extendedMargins(0, 6, 5, 5).applyTo(row);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(row);
        Palette.paintWith(Palette::surface, row);
        sides = List.of(side(row, Messages.get("compare.before"), runs.before()),
                side(row, Messages.get("compare.after"), runs.after()));
        source = new Combo(row, SWT.READ_ONLY);
        source.setToolTipText(Messages.get("editor.source"));
        source.addListener(SWT.Selection, event -> chooseSource());
        verdict = new Verdict(parent);
        banner = new Notice(parent);
        loader = runs.latest().loader(row, error -> {
            verdict.showFailure();
            banner.show(Errors.describe(error.getMessage(), error.remedy(), " "), "", null);
        });
        sources = runs.after().get(0).loader(row, error -> source.removeAll());
    }

    private static SideBar side(Composite row, String title, List<Session> runs) {
        SideBar side = new SideBar(row, title, runs);
        GridDataFactory.fillDefaults().hint(12, 1).applyTo(new Label(row, SWT.SEPARATOR | SWT.VERTICAL));
        return side;
    }

    /** The other side finds the source that measures the same, whatever it is called there. */
    private void chooseSource() {
        Session after = runs.after().get(0);
        after.select(after.selection().withSource(source.getText()));
    }

    /** Then tells that the unit is known. */
    void load(Runnable then) {
        sides.forEach(SideBar::refresh);
        sources.load(queries -> queries.run(View.SUMMARY), table -> {
            source.setItems(table.stream().map(row -> row.text("source")).toArray(String[]::new));
            table.find(row -> row.flag("is_selected")).ifPresent(row -> source.select(row.index()));
            source.getParent().layout();
        });
        Loader.Work<Table> summary = runs.work(View.SUMMARY, query -> query);
        Loader.Work<Table> warnings = runs.work(View.WARNINGS, query -> query);
        loader.load(queries -> List.of(summary.run(queries), warnings.run(queries)), tables -> {
            Row total = tables.get(0).get(0);
            runs.setTime(total.text("unit").equals("s"));
            verdict.show(total);
            showWarnings(tables.get(1));
            then.run();
        });
    }

    private void showWarnings(Table warnings) {
        if (warnings.isEmpty()) {
            banner.clear();
            return;
        }
        String all = warnings.stream().map(row -> Errors.describe(Formats.cell(row, "text"), row.text("remedy"), "\n"))
                .collect(Collectors.joining("\n\n"));
        String more = warnings.size() > 1 ? " " + Messages.get("banner.more", warnings.size()) : "";
        banner.show(Errors.sentence(Formats.cell(warnings.get(0), "text")) + more, Messages.get("banner.details"),
                () -> MessageDialog.openWarning(banner.getShell(), Messages.get("compare.doubts"),
                        Formats.withoutMnemonics(all)));
    }
}
