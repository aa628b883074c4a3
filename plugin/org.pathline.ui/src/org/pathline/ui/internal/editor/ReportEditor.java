package org.pathline.ui.internal.editor;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.IEditorSite;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.export.ExportDialog;
import org.pathline.ui.internal.panes.Pane;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.panes.PaneSite;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.ActiveReport;
import org.pathline.ui.internal.source.Hotspot;
import org.pathline.ui.internal.source.SourceOpener;
import org.pathline.ui.internal.timeline.Span;

/** Shows a report: the overview, a row of tabs and tools, and one pane at a time. It owns the session. */
public final class ReportEditor extends TabbedEditor implements PaneSite {
    public static final String ID = Activator.ID + ".report";

    private final Map<PaneKind, Pane> panes = new EnumMap<>(PaneKind.class);
    private final Map<PaneKind, Action> showActions = new EnumMap<>(PaneKind.class);
    private final History history = new History(this::here, this::goTo);
    private final Action openSource =
            Actions.push(Messages.get("editor.openSource"), Icon.SOURCE, () -> pane().openSource());
    private final Action export = Actions.push(Messages.get("editor.export"), Icon.EXPORT, this::export);
    private Action fold;
    private Action analyze;
    private Session session;
    private SourceOpener sources;
    private Overview overview;
    private FindingsBar findings;
    private LiveBar liveBar;
    private Composite root;
    private PaneKind kind = PaneKind.TIMELINE;

    /** Opens the report, or brings its editor to the front. */
    public static Optional<ReportEditor> open(IWorkbenchPage page, Path report) {
        try {
            return Optional.of(page.openEditor(Inputs.of(report), ID)).filter(ReportEditor.class::isInstance)
                    .map(ReportEditor.class::cast);
        } catch (PartInitException e) {
            Errors.show(Messages.get("editor.failed"), e.getMessage(), "");
            return Optional.empty();
        }
    }

    /** The editors that show the report, in every window. */
    public static List<ReportEditor> showing(Path report) {
        return Arrays.stream(PlatformUI.getWorkbench().getWorkbenchWindows())
                .flatMap(window -> Arrays.stream(window.getPages()))
                .flatMap(page -> Arrays.stream(page.getEditorReferences())).map(reference -> reference.getEditor(false))
                .filter(ReportEditor.class::isInstance).map(ReportEditor.class::cast)
                .filter(editor -> editor.session.path().equals(report)).toList();
    }

    @Override
    public void init(IEditorSite site, IEditorInput input) throws PartInitException {
        Path path = Inputs.pathOf(input).orElseThrow(() -> new PartInitException(Messages.get("editor.notLocal")));
        setSite(site);
        setInput(input);
        setPartName(Catalog.stem(path));
        session = new Session(path);
        sources = new SourceOpener(site.getPage(), session);
    }

    @Override
    public void createPartControl(Composite parent) {
        root = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(root);
        liveBar = new LiveBar(root, this::reopen);
        overview = new Overview(root, session, () -> tabs().offer(PaneKind.MEMORY));
        findings = new FindingsBar(root, this);
        createTabs(root, List.of(PaneKind.values()), tab -> switchTo((PaneKind) tab), history.back(),
                history.forward());
        tabs().hide(PaneKind.MEMORY);
        PlatformUI.getWorkbench().getHelpSystem().setHelp(root, ID);
        overview.putBannerBelow(body());
        session.listeners().add(this::refresh);
        ActiveReport.use(session);
        reload();
    }

    private void createActions() {
        activateKeys();
        fold = Actions.toggle(Messages.get("editor.fold"), Icon.FOLD, session::foldInlined);
        analyze = Actions.push(Messages.get("editor.analyze"), Icon.ANALYZE, overview::analyzeAgain);
        bind("back", history.back());
        bind("forward", history.forward());
        bind("openSource", openSource);
        bind("export", export);
        bind("foldInlined", fold);
        bind("analyze", analyze);
        bind("selectSamples", Actions.push("", null, overview::chooseSelection));
        for (PaneKind each : PaneKind.values()) {
            showActions.put(each,
                    Actions.push(Messages.get("editor.showIn", each.title()), each.icon(), () -> switchTo(each)));
            bind("show." + each.name().toLowerCase(Locale.ROOT), showActions.get(each));
        }
    }

    /** Tells how far the report's capture has come. Null says that it is over, and reads the report again. */
    public void showLive(LiveState state) {
        session.setLive(state != null);
        liveBar.show(state);
        if (state == null) {
            reopen();
        }
    }

    /** Reads the report again, after the analysis has added to it. It may be called at any rate. */
    public void reload() {
        if (!session.isLive() || !session.isOpen() || pane().followsGrowth()) {
            reopen();
        }
    }

    private void reopen() {
        session.open(error -> {
            Errors.show(Messages.get("editor.failed"), error);
            getSite().getPage().closeEditor(this, false);
        });
    }

    private void refresh() {
        // Not before the report is open, because every action needs it.
        if (panes.isEmpty()) {
            createActions();
        }
        overview.load();
        panes.values().forEach(Pane::invalidate);
        present(kind, null);
        findings.load();
    }

    public PaneKind kind() {
        return kind;
    }

    /** The pane in front. The session must be open. */
    public Pane pane() {
        return panes.computeIfAbsent(kind, each -> each.create(body(), this));
    }

    private History.Place here() {
        return new History.Place(kind, pane().function());
    }

    private void switchTo(PaneKind other) {
        if (session.isOpen() && tabs().has(other)) {
            navigate(other, pane().picked());
        }
    }

    @Override
    public void navigate(PaneKind other, FunctionRef function) {
        history.visit(new History.Place(other, function));
    }

    @Override
    public void showTime(PaneKind other, Span span) {
        navigate(other, null);
        pane().revealTime(span);
    }

    private void goTo(History.Place place) {
        present(place.pane(), place.function());
        pane().setFocus();
    }

    private void present(PaneKind other, FunctionRef function) {
        kind = other;
        Pane pane = pane();
        liveBar.setHeld(!pane.followsGrowth());
        boolean isFirst = frontPage() == null;
        showPage(kind, pane, List.of(pane.tools(), List.of(fold, analyze, export)));
        if (isFirst && getSite().getPage().getActivePart() == this) {
            pane.setFocus();
        }
        pane.show(function);
        showFilter(pane.filter(), pane.filterHint());
    }

    @Override
    protected void applyFilter() {
        if (session.isOpen()) {
            pane().setFilter(filter());
        }
    }

    @Override
    protected void acceptFilter() {
        if (session.isOpen()) {
            applyFilter();
            pane().acceptFilter();
        }
    }

    private void export() {
        List<Choice> choices = new ArrayList<>(pane().pictures());
        choices.add(Choice.table(pane().export()));
        choices.addAll(Choice.ofReport(session));
        new ExportDialog(root.getShell(), getPartName() + " " + kind.title(), choices).open();
    }

    @Override
    public void fillMenu(IMenuManager menu) {
        if (pane().picked() != null) {
            menu.add(openSource);
            Hotspot.addCommands(menu, getSite());
            menu.add(new Separator());
            showActions.entrySet().stream().filter(entry -> entry.getKey() != kind && tabs().has(entry.getKey()))
                    .filter(entry -> entry.getKey() != PaneKind.TIMELINE)
                    .forEach(entry -> menu.add(entry.getValue()));
        }
        menu.add(new Separator());
        pane().tools().forEach(menu::add);
        menu.add(new Separator());
        List.of(fold, analyze, export).forEach(menu::add);
    }

    @Override
    public <T> T getAdapter(Class<T> type) {
        return type == Hotspot.class && session.isOpen() ? type.cast(pane().hotspot()) : super.getAdapter(type);
    }

    @Override
    public Session session() {
        return session;
    }

    @Override
    public SourceOpener sources() {
        return sources;
    }

    @Override
    public void setFocus() {
        ActiveReport.use(session);
        if (frontPage() == null || !frontPage().setFocus()) {
            root.forceFocus();
        }
    }

    @Override
    public void dispose() {
        if (session != null) {
            session.close();
            ActiveReport.forget(session);
        }
        super.dispose();
    }
}
