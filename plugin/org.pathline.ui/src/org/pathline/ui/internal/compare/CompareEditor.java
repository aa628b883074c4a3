package org.pathline.ui.internal.compare;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.IEditorSite;
import org.eclipse.ui.PartInitException;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.editor.TabbedEditor;
import org.pathline.ui.internal.export.ExportDialog;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.ActiveReport;
import org.pathline.ui.internal.source.SourceOpener;

/** Shows what differs between runs: the verdict, a row of tabs and tools, and one page at a time. */
public final class CompareEditor extends TabbedEditor {
    public static final String ID = Activator.ID + ".compare";

    private final Map<Page.Kind, Page> pages = new EnumMap<>(Page.Kind.class);
    private final Set<Page.Kind> loaded = EnumSet.noneOf(Page.Kind.class);
    private final Action openSource =
            Actions.push(Messages.get("editor.openSource"), Icon.SOURCE, () -> whenOpen(() -> page().openSource()));
    private final List<Action> tools = List.of(
            Actions.toggle(Messages.get("compare.byShare"), Icon.SHARE, this::compareByShare),
            Actions.push(Messages.get("compare.swap"), Icon.COMPARE, this::swap),
            Actions.toggle(Messages.get("editor.fold"), Icon.FOLD, isOn -> runs().latest().foldInlined(isOn)),
            Actions.push(Messages.get("editor.export"), Icon.EXPORT, () -> whenOpen(this::export)));
    private Runs runs;
    private SourceOpener sources;
    private Loader lineFinder;
    private Header header;
    private Page.Kind kind = Page.Kind.FUNCTIONS;

    @Override
    public void init(IEditorSite site, IEditorInput input) throws PartInitException {
        if (!(input instanceof ComparisonInput comparison)) {
            throw new PartInitException(Messages.get("compare.notAComparison"));
        }
        setSite(site);
        setInput(input);
        setPartName(input.getName());
        runs = new Runs(comparison);
        sources = new SourceOpener(site.getPage(), runs.latest());
    }

    @Override
    public void createPartControl(Composite parent) {
        Composite root = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(root);
        header = new Header(root, runs);
        createTabs(root, List.of(Page.Kind.values()), tab -> switchTo((Page.Kind) tab));
        lineFinder = runs.latest().loader(body(), error -> Errors.show(Messages.get("source.failed"), error));
        bindKeys();
        present(kind);
        runs.open(this::refresh, error -> {
            Errors.show(Messages.get("compare.failed"), error);
            getSite().getPage().closeEditor(this, false);
        });
    }

    /** The report editor's keys, where they mean the same. */
    private void bindKeys() {
        activateKeys();
        bind("openSource", openSource);
        bind("foldInlined", tools.get(2));
        bind("export", tools.get(3));
        for (Page.Kind each : EnumSet.complementOf(EnumSet.of(Page.Kind.COUNTERS))) {
            bind("show." + (each == Page.Kind.LINES ? "code" : each.name().toLowerCase(Locale.ROOT)),
                    Actions.push("", null, () -> switchTo(each)));
        }
    }

    private void whenOpen(Runnable work) {
        if (runs.isOpen()) {
            work.run();
        }
    }

    private void refresh() {
        header.load(() -> body().redraw(0, 0, body().getSize().x, body().getSize().y, true));
        applyFilter();
        ActiveReport.use(runs.latest(), new Differences(runs));
    }

    @Override
    protected void applyFilter() {
        loaded.clear();
        present(kind);
    }

    private Page page() {
        return pages.computeIfAbsent(kind, each -> each.create(this));
    }

    private void switchTo(Page.Kind other) {
        present(other);
        page().setFocus();
    }

    private void present(Page.Kind other) {
        kind = other;
        showPage(kind, page(), List.of(tools));
        if (runs.isOpen() && loaded.add(kind)) {
            page().load();
        }
    }

    private void compareByShare(boolean isOn) {
        runs.setByShare(isOn);
        whenOpen(this::refresh);
    }

    private void swap() {
        ComparisonInput input = (ComparisonInput) getEditorInput();
        Comparisons.open(input.after(), input.before());
        Activator.later(() -> getSite().getPage().closeEditor(this, false));
    }

    private void export() {
        new ExportDialog(getSite().getShell(), getPartName() + " " + kind.title(), page().exports()).open();
    }

    /** A line opens where it is now, and a function at the line that changed most. */
    void openSource(Row row) {
        Runnable explain = () -> Errors.show(Messages.get("source.failed"), Messages.get("compare.noSource"),
                Messages.get("compare.noSource.remedy"));
        int function = (int) row.integer("function_id");
        if (row.has("line_before") && row.hasValue("line")) {
            sources.open(row.text("file"), (int) row.integer("line"), explain);
        } else if (function > 0) {
            lineFinder.load(runs.work(View.LINES, query -> query.function(function)),
                    lines -> lines.find(line -> line.hasValue("line")).ifPresentOrElse(this::openSource, explain));
        }
    }

    void fillMenu(IMenuManager menu) {
        menu.add(openSource);
        menu.add(new Separator());
        for (Page.Kind each : EnumSet.complementOf(EnumSet.of(kind))) {
            menu.add(Actions.push(Messages.get("compare.show", each.title()), each.icon(), () -> switchTo(each)));
        }
        menu.add(new Separator());
        tools.forEach(menu::add);
    }

    Runs runs() {
        return runs;
    }

    @Override
    public void setFocus() {
        whenOpen(() -> ActiveReport.use(runs.latest()));
        page().setFocus();
    }

    @Override
    public void dispose() {
        if (runs != null) {
            runs.all().forEach(Session::close);
            ActiveReport.forget(runs.latest());
        }
        super.dispose();
    }
}
