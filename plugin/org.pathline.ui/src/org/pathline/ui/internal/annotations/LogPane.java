package org.pathline.ui.internal.annotations;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Order;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.Pane;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.panes.PaneSite;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.timeline.Span;

/** Every annotation in order of time, above what the spans of each name take and the selected one's details. */
public final class LogPane extends Pane {
    /** A longer log is shown a part at a time. */
    private static final int PAGE_ROWS = 100_000;
    private static final int PICTURE_SIDE = 600;

    private final Notice paging = new Notice(this);
    private final Grid log;
    private final Grid spans;
    private final Detail detail;
    private final Loader logLoader;
    private final Loader spansLoader;
    private final Loader pictureLoader;
    private final Action showInTimeline;
    private final List<Action> spanActions;
    private final Action selectAll;
    private Selection pagedSelection;
    private long pageStartNs;
    private boolean isLoading;
    /** What to select once the rows are there; null for nothing. */
    private Span wanted;

    private record Page(Table rows, boolean hasAnnotations) {
    }

    public LogPane(Composite parent, PaneSite site) {
        super(parent, site);
        SashForm rows = split(this, SWT.VERTICAL);
        log = grid(rows, "log", LogColumns.log());
        log.onSelect(row -> showSelected());
        log.onActivate(row -> showInTimeline());
        SashForm below = split(rows, SWT.HORIZONTAL);
        Caption spansCaption = section(below);
        spansCaption.show(Messages.get("log.spans"), Messages.get("log.spans.hint"));
        spans = grid(spansCaption.getParent(), "spans", LogColumns.spans());
        spans.onSelect(row -> {});
        spans.onActivate(row -> selectFamily(row, 0));
        spans.onSort(new Order("total", true), this::loadSpans);
        spans.onMenu(this::fillSpansMenu);
        Caption detailCaption = section(below);
        detailCaption.show(Messages.get("log.detail"), "");
        detail = new Detail(detailCaption.getParent());
        below.setWeights(62, 38);
        rows.setWeights(68, 32);
        logLoader = loader(log);
        spansLoader = loader(spans);
        pictureLoader = session().loader(detail, error -> detail.show("", Errors.describe(error), null));

        showInTimeline = addTool(Actions.push(Messages.get("editor.showIn", PaneKind.TIMELINE.title()),
                PaneKind.TIMELINE.icon(), this::showInTimeline));
        spanActions = List.of(
                spanAction(Messages.get("log.selectOne"), Icon.SPAN_ONE, each -> each.selectAlone(selection())),
                spanAction(Messages.get("log.selectAlike"), Icon.SPAN_ALL, each -> each.selectAlike(selection(), 0)),
                spanAction(Messages.get("log.selectSlow"), Icon.SPAN_SLOW,
                        each -> each.selectAlike(selection(), each.span().lengthNs())));
        selectAll = addTool(Actions.push(Messages.get("log.selectAll"), Icon.FIT,
                () -> session().select(selection().withSpans(null).withRange(0, 0))));
        showSelected();
    }

    private Selection selection() {
        return session().selection();
    }

    private Optional<Annotation> selected() {
        return log.selected().map(Annotation::new);
    }

    private Action spanAction(String text, Icon icon, Function<Annotation, Selection> choice) {
        return addTool(Actions.push(text, icon, () -> selected().map(choice).ifPresent(session()::select)));
    }

    private void showInTimeline() {
        selected().ifPresent(annotation -> site().showTime(PaneKind.TIMELINE, annotation.span()));
    }

    private void selectFamily(Row family, long slowest) {
        session().select(selection().withRange(0, 0).withSpans(new Selection.Spans(family.text("span"), 0, slowest)));
    }

    private void fillSpansMenu(IMenuManager menu) {
        spans.selected().ifPresent(family -> {
            menu.add(Actions.push(Messages.get("log.selectFamily"), Icon.SPAN_ALL, () -> selectFamily(family, 0)));
            for (int count : new int[]{1, 10}) {
                if (count < family.integer("count")) {
                    menu.add(Actions.push(count == 1 ? Messages.get("log.selectSlowest")
                            : Messages.get("log.selectSlowest.many", count), Icon.SPAN_SLOW,
                            () -> selectFamily(family, count)));
                }
            }
        });
        menu.add(selectAll);
    }

    @Override
    public String filterHint() {
        return Messages.get("log.filter");
    }

    @Override
    protected void load() {
        if (selection() != pagedSelection) {
            pagedSelection = selection();
            pageStartNs = 0;
        }
        selectAll.setEnabled(selection().hasRange() || selection().spans() != null);
        wanted = selected().map(Annotation::span).orElse(wanted);
        loadLog();
        loadSpans();
    }

    @Override
    protected void refilter() {
        pageStartNs = 0;
        load();
    }

    @Override
    public void revealTime(Span span) {
        wanted = span;
        if (!isLoading) {
            revealWanted();
        }
    }

    private void loadLog() {
        String filter = filter();
        long startNs = pageStartNs;
        isLoading = true;
        logLoader.load(queries -> readPage(queries, filter, startNs), this::showPage);
    }

    private static Page readPage(Queries queries, String filter, long startNs) throws PathlineException {
        Selection whole = queries.selection();
        Table rows = queries.run(queries.of(View.LOG).filter(filter).limit(PAGE_ROWS)
                .selection(whole.withRange(Math.max(whole.fromNs(), startNs), whole.toNs())));
        return new Page(rows, !rows.isEmpty() || !queries.run(View.TRACKS).isEmpty());
    }

    /** The list keeps the names that are not selected, so that another can be chosen. */
    private void loadSpans() {
        String filter = filter();
        Order order = spans.order();
        spansLoader.load(queries -> queries
                .run(queries.of(View.SPANS).selection(queries.selection().withSpans(null)).filter(filter).order(order)),
                table -> {
                    spans.show(table, Messages.get("log.noSpans"));
                    Selection.Spans chosen = selection().spans();
                    spans.select(spans.indexOf(row -> chosen != null && chosen.pattern().equals(row.text("span"))));
                });
    }

    private void showPage(Page page) {
        isLoading = false;
        String whenEmpty =
                filter().isEmpty() ? Messages.get("log.noneSelected") : Messages.get("log.noMatch", filter());
        log.show(page.rows(), page.hasAnnotations() ? whenEmpty : Messages.get("log.none"));
        if (pageStartNs == 0 && !isPageFull()) {
            paging.clear();
        } else {
            paging.show(Messages.get("log.page", Formats.count(page.rows().size()), Annotation.time(pageStartNs / 1e9)),
                    isPageFull() ? Messages.get("log.page.next") : Messages.get("log.page.first"), () -> {
                        log.scrollTo(0);
                        turnTo(isPageFull() ? lastStartNs() : 0);
                    });
        }
        log.select(wanted == null ? 0 : -1);
        showSelected();
        revealWanted();
    }

    private boolean isPageFull() {
        return log.rows().size() == PAGE_ROWS;
    }

    private long lastStartNs() {
        return new Annotation(log.rows().get(log.rows().size() - 1)).span().fromNs();
    }

    private void turnTo(long startNs) {
        pageStartNs = startNs;
        loadLog();
    }

    /** Selects the span itself, or else the shortest around the time, or else what starts nearest to it. */
    private void revealWanted() {
        Span span = wanted;
        if (span == null || log.rows().isEmpty()) {
            return;
        }
        boolean isSelectedTime = selection().toNs() == 0 || span.fromNs() < selection().toNs();
        if (span.fromNs() < pageStartNs
                || isPageFull() && isSelectedTime && span.fromNs() > Math.max(pageStartNs, lastStartNs())) {
            turnTo(span.fromNs());
            return;
        }
        wanted = null;
        Comparator<Span> nearest = Comparator.<Span, Boolean>comparing(each -> !each.equals(span))
                .thenComparingLong(
                        each -> Math.max(0, Math.max(each.fromNs() - span.fromNs(), span.fromNs() - each.toNs())))
                .thenComparingLong(Span::lengthNs);
        log.rows().stream().min(Comparator.comparing(row -> new Annotation(row).span(), nearest))
                .ifPresent(row -> log.choose(row.index()));
    }

    private void showSelected() {
        Optional<Annotation> annotation = selected();
        showInTimeline.setEnabled(annotation.isPresent());
        spanActions.forEach(action -> action.setEnabled(annotation.filter(Annotation::isSelectable).isPresent()));
        pictureLoader.cancel();
        String text = annotation.map(each -> each.row().text("text")).orElse("");
        String details = annotation.map(each -> each.timing() + "\n" + each.details()).orElse("");
        detail.show(text, details, null);
        annotation.filter(each -> each.is("image")).ifPresent(image -> pictureLoader.load(
                queries -> Pictures.load(queries, image.row().integer("number"), PICTURE_SIDE),
                picture -> detail.show(text,
                        picture.isPresent() ? details : details + "\n" + Messages.get("log.badImage"),
                        picture.orElse(null))));
    }
}
