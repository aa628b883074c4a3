package org.pathline.ui.internal.editor;

import java.util.List;

import java.util.stream.Collectors;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Catalog;
import org.pathline.core.Query;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;

/** Names the runs on one side of a comparison, and chooses their selection. It takes two columns of its parent. */
public final class SideBar {

    private final Button scope;
    private final Loader loader;
    private final Session first;
    private final boolean isSingle;

    /** The first run's selection stands for all. */
    public SideBar(Composite parent, String title, List<Session> runs) {
        first = runs.get(0);
        isSingle = runs.size() == 1;
        String names = runs.stream().map(run -> Catalog.stem(run.path())).collect(Collectors.joining(", "));
        Caption caption = new Caption(parent, false);
        caption.show(title, isSingle ? names : Messages.get("compare.runs", runs.size(), names));
        caption.setToolTipText(Formats.withoutMnemonics(names));
        scope = new Button(parent, SWT.PUSH);
        scope.setImage(Icon.THREAD.image());
        scope.setToolTipText(Messages.get("compare.scope", title));
        scope.addListener(SWT.Selection, event -> choose());
        loader = first.loader(scope, error -> Errors.show(Messages.get("selection.title"), error));
        refresh();
    }

    public void refresh() {
        scope.setText(Overview.describe(first.selection()));
        scope.getParent().layout();
    }

    /** Threads have other numbers in every run, so several runs offer none. */
    private void choose() {
        if (!first.isOpen()) {
            return;
        }
        loader.load(
                queries -> List.of(isSingle ? queries.run(View.THREADS) : Table.EMPTY, queries.run(View.CORES),
                        queries.run(View.INFO), queries.run(new Query(View.SPANS))),
                tables -> new SelectionDialog(scope.getShell(), first, tables.get(0), tables.get(1),
                        tables.get(3), tables.get(2).get(0).real("duration")).open());
    }
}
