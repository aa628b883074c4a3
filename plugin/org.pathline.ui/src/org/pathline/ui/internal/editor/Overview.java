package org.pathline.ui.internal.editor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.osgi.util.NLS;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Catalog;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.FileChoice;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.annotations.SpanFields;
import org.pathline.ui.internal.data.AnalysisJob;
import org.pathline.ui.internal.data.AnalyzeDialog;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.spe.HeatChoice;

/** The top of the editor: what was recorded, the controls for the shared selection, and the warnings. */
final class Overview {
    private static final int LONGEST_STAGES = 4;

    private final Session session;
    private final Caption title;
    private final Combo source;
    private final HeatChoice heat;
    private final Runnable onSpe;
    private final Button scope;
    private final Notice banner;
    private final Loader loader;
    private final Loader choices;
    private String recording;

    private record Facts(Row info, Table sources, Table warnings, Table timings) {
    }

    Overview(Composite parent, Session session, Runnable onSpe) {
        this.session = session;
        this.onSpe = onSpe;
        Composite row = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(4).extendedMargins(0, 6, 5, 3).applyTo(row);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(row);
        Palette.paintWith(Palette::surface, row);
        title = new Caption(row, false);
        title.show(Catalog.stem(session.path()), "");
        source = new Combo(row, SWT.READ_ONLY);
        source.setToolTipText(Messages.get("editor.source"));
        source.addListener(SWT.Selection, event -> session.select(session.selection().withSource(source.getText())));
        heat = new HeatChoice(row, session);
        scope = new Button(row, SWT.PUSH);
        scope.setImage(Icon.THREAD.image());
        scope.setText(describe(session.selection()));
        scope.setToolTipText(Messages.get("editor.scope"));
        scope.addListener(SWT.Selection, event -> chooseSelection());
        banner = new Notice(parent);
        loader = session.loader(row, error -> banner.show(Errors.describe(error), "", null));
        choices = session.loader(row, error -> Errors.show(Messages.get("selection.title"), error));
    }

    /** It comes and goes with the selection, and must not move what the user is pointing at. */
    void putBannerBelow(Composite panes) {
        banner.moveBelow(panes);
    }

    void load() {
        loader.load(
                queries -> new Facts(queries.run(View.INFO).get(0), queries.run(View.SUMMARY),
                        queries.run(View.WARNINGS), queries.run(View.TIMINGS)),
                this::show);
    }

    void chooseSelection() {
        if (!session.isOpen()) {
            return;
        }
        choices.load(queries -> List.of(queries.run(View.THREADS), queries.run(View.CORES), queries.run(View.INFO),
                queries.run(new Query(View.SPANS))),
                tables -> new SelectionDialog(scope.getShell(), session, tables.get(0), tables.get(1),
                        tables.get(3), tables.get(2).get(0).real("duration")).open());
    }

    void analyzeAgain() {
        FileChoice.of(recording).ifPresent(path -> AnalyzeDialog.open(scope.getShell(), path, session.path()));
    }

    private void show(Facts facts) {
        Row info = facts.info();
        recording = info.text("input");
        Optional<Row> chosen = facts.sources().find(row -> row.flag("is_selected"));
        title.show(Catalog.stem(session.path()), Formats.join(Formats.cell(info, "duration"),
                chosen.map(row -> Messages.get("format.samples", Formats.cell(row, "samples"))).orElse(""),
                chosen.map(this::weightOf).orElse(""),
                Messages.get("editor.machine", Formats.cell(info, "arch"), Formats.cell(info, "cores")),
                info.flag("has_lines") || session.isLive() ? "" : Messages.get("editor.partial")));
        title.setToolTipText(Formats.withoutMnemonics(
                Formats.join(Formats.cell(info, "command"), Formats.cell(info, "host"), Formats.cell(info, "kernel"))
                        + describeTimings(facts.timings())));
        String[] names = facts.sources().stream().map(row -> row.text("source")).toArray(String[]::new);
        if (!Arrays.equals(names, source.getItems())) {
            source.setItems(names);
        }
        chosen.ifPresent(row -> {
            source.select(row.index());
            session.setWeighsTime(row.text("unit").equals("ns"));
        });
        heat.show(chosen.filter(row -> row.flag("has_operations")).isPresent());
        facts.sources().find(row -> row.flag("has_operations")).ifPresent(row -> onSpe.run());

        scope.setText(describe(session.selection()));
        scope.getParent().layout();
        // A banner that came and went would move the charts. The live band tells of losses.
        if (info.flag("has_lines") || session.isLive() || AnalysisJob.uses(session.path())) {
            showWarnings(session.isLive() ? Table.EMPTY : facts.warnings());
        } else {
            banner.setToolTipText(null);
            banner.show(Messages.get("banner.unfinished"), Messages.get("banner.analyze"), this::analyzeAgain);
        }
    }

    private static String describeTimings(Table timings) {
        return timings.stream().findFirst().map(first -> timings.stream().limit(LONGEST_STAGES)
                .map(row -> Formats.join(Formats.cell(row, "duration"), Formats.cell(row, "stage"),
                        Formats.cell(row, "image")))
                .collect(Collectors.joining("\n",
                        "\n\n" + Messages.get("editor.timings", Formats.cell(first, "whole_duration")) + "\n", "")))
                .orElse("");
    }

    private String weightOf(Row summary) {
        return summary.text("unit").equals("ns")
                ? Messages.get("editor.sampledTime", Formats.seconds(summary.real("weight") / 1e9))
                : Messages.get("editor.events", Formats.cell(summary, "weight"));
    }

    /** The worst one stands in the banner, which leads to its remedy. A crash comes first, since it causes others. */
    private void showWarnings(Table warnings) {
        Optional<Row> worst = warnings.find(row -> row.text("kind").equals("crashed"))
                .or(() -> warnings.find(row -> row.flag("is_severe"))).or(() -> warnings.stream().findFirst());
        if (worst.isEmpty()) {
            banner.clear();
            return;
        }
        boolean needsImages = worst.get().flag("needs_images");
        String all = warnings.stream().map(row -> Errors.describe(row.text("text"), row.text("remedy"), "\n"))
                .collect(Collectors.joining("\n\n"));
        banner.setToolTipText(Formats.withoutMnemonics(all));
        String more = warnings.size() > 1 ? " " + Messages.get("banner.more", warnings.size()) : "";
        banner.show(Errors.sentence(Formats.cell(worst.get(), "text")) + more,
                needsImages ? Messages.get("banner.images") : Messages.get("banner.details"), () -> {
                    if (needsImages || MessageDialog.open(MessageDialog.WARNING, scope.getShell(),
                            Messages.get("banner.title"), Formats.withoutMnemonics(all), SWT.NONE,
                            IDialogConstants.CLOSE_LABEL, Messages.get("editor.analyze")) == 1) {
                        analyzeAgain();
                    }
                });
    }

    static String describe(Selection selection) {
        List<String> parts = new ArrayList<>();
        describe(selection.processes(), Messages.get("scope.process", "{0}"), Messages.get("scope.processes", "{0}"),
                parts);
        describe(selection.threads(), Messages.get("scope.thread", "{0}"), Messages.get("scope.threads", "{0}"), parts);
        describe(selection.cores(), Messages.get("scope.core", "{0}"), Messages.get("scope.cores", "{0}"), parts);
        if (selection.hasRange()) {
            String from = Formats.seconds(selection.fromNs() / 1e9);
            parts.add(selection.toNs() == 0 ? Messages.get("scope.from", from)
                    : Messages.get("scope.range", from, Formats.seconds(selection.toNs() / 1e9)));
        }
        if (selection.spans() != null) {
            parts.add(SpanFields.describe(selection.spans()));
        }
        return parts.isEmpty() ? Messages.get("scope.all") : String.join(", ", parts);
    }

    private static void describe(List<Integer> ids, String one, String many, List<String> parts) {
        if (!ids.isEmpty()) {
            parts.add(ids.size() == 1 ? NLS.bind(one, ids.get(0)) : NLS.bind(many, ids.size()));
        }
    }
}
