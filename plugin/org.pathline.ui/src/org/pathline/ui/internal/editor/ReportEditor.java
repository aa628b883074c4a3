package org.pathline.ui.internal.editor;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.action.ToolBarManager;
import org.eclipse.jface.commands.ActionHandler;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StackLayout;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.IEditorSite;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.contexts.IContextService;
import org.eclipse.ui.handlers.IHandlerService;
import org.eclipse.ui.part.EditorPart;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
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
public final class ReportEditor extends EditorPart implements PaneSite {
    public static final String ID = Activator.ID + ".report";
    private static final int FILTER_DELAY_MS = 120;

    private final Map<PaneKind, Pane> panes = new EnumMap<>(PaneKind.class);
    private final Map<PaneKind, Action> showActions = new EnumMap<>(PaneKind.class);
    private final History history = new History(this::here, this::goTo);
    private final ToolBarManager tools = new ToolBarManager(SWT.FLAT);
    private final StackLayout stack = new StackLayout();
    private final Runnable applyFilter = this::applyFilter;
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
    private Composite body;
    private TabStrip tabs;
    private Text filter;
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
        overview = new Overview(root, session, () -> tabs.offer(PaneKind.MEMORY));
        findings = new FindingsBar(root, this);
        createTabRow();
        body = new Composite(root, SWT.NONE);
        body.setLayout(stack);
        GridDataFactory.fillDefaults().grab(true, true).hint(1, 1).applyTo(body);
        PlatformUI.getWorkbench().getHelpSystem().setHelp(root, ID);
        overview.putBannerBelow(body);
        session.listeners().add(this::refresh);
        ActiveReport.use(session);
        reload();
    }

    private void createTabRow() {
        Composite row = new Composite(root, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(4).extendedMargins(2, 6, 0, 0).spacing(4, 0).applyTo(row);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(row);
        ToolBarManager navigation = new ToolBarManager(SWT.FLAT);
        navigation.add(history.back());
        navigation.add(history.forward());
        navigation.createControl(row);
        tabs = new TabStrip(row, List.of(PaneKind.values()), tab -> switchTo((PaneKind) tab));
        tabs.hide(PaneKind.MEMORY);
        tabs.select(kind);
        tools.createControl(row);
        Palette.paintWith(Palette::surface, row, navigation.getControl(), tools.getControl());
        row.addListener(SWT.Dispose, event -> List.of(navigation, tools).forEach(ToolBarManager::dispose));
        filter = new Text(row, SWT.SEARCH | SWT.ICON_SEARCH | SWT.ICON_CANCEL);
        GridDataFactory.swtDefaults().hint(130, SWT.DEFAULT).applyTo(filter);
        filter.addListener(SWT.Modify, event -> event.display.timerExec(FILTER_DELAY_MS, applyFilter));
        filter.addListener(SWT.KeyDown, key -> {
            if (key.keyCode == SWT.ESC) {
                filter.setText("");
                setFocus();
            } else if ((key.keyCode == SWT.CR || key.keyCode == SWT.KEYPAD_CR) && session.isOpen()) {
                applyFilter();
                pane().acceptFilter();
            }
        });
    }

    private void createActions() {
        getSite().getService(IContextService.class).activateContext(ID + ".context");
        fold = Actions.toggle(Messages.get("editor.fold"), Icon.FOLD, session::foldInlined);
        analyze = Actions.push(Messages.get("editor.analyze"), Icon.ANALYZE, overview::analyzeAgain);
        bind("back", history.back());
        bind("forward", history.forward());
        bind("openSource", openSource);
        bind("export", export);
        bind("foldInlined", fold);
        bind("analyze", analyze);
        bind("selectSamples", Actions.push("", null, overview::chooseSelection));
        bind("filter", Actions.push("", null, () -> {
            filter.setFocus();
            filter.selectAll();
        }));
        for (PaneKind each : PaneKind.values()) {
            showActions.put(each,
                    Actions.push(Messages.get("editor.showIn", each.title()), each.icon(), () -> switchTo(each)));
            bind("show." + each.name().toLowerCase(Locale.ROOT), showActions.get(each));
        }
    }

    @Override
    public void bind(String command, IAction action) {
        action.setActionDefinitionId(Activator.ID + "." + command);
        getSite().getService(IHandlerService.class).activateHandler(action.getActionDefinitionId(),
                new ActionHandler(action));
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
        return panes.computeIfAbsent(kind, each -> each.create(body, this));
    }

    private History.Place here() {
        return new History.Place(kind, pane().function());
    }

    private void switchTo(PaneKind other) {
        if (session.isOpen() && tabs.has(other)) {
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
        if (stack.topControl != pane) {
            boolean isFirst = stack.topControl == null;
            stack.topControl = pane;
            body.layout();
            tabs.select(kind);
            tools.removeAll();
            pane.tools().forEach(tools::add);
            tools.add(new Separator());
            List.of(fold, analyze, export).forEach(tools::add);
            tools.update(true);
            tabs.getParent().layout();
            if (isFirst && getSite().getPage().getActivePart() == this) {
                pane.setFocus();
            }
        }
        pane.show(function);
        filter.setMessage(pane.filterHint());
        if (!filter.getText().strip().equals(pane.filter())) {
            filter.setText(pane.filter());
        }
    }

    private void applyFilter() {
        if (session.isOpen()) {
            pane().setFilter(filter.getText().strip());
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
            showActions.entrySet().stream().filter(entry -> entry.getKey() != kind && tabs.has(entry.getKey()))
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
        if (stack.topControl == null || !stack.topControl.setFocus()) {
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

    @Override
    public boolean isDirty() {
        return false;
    }

    @Override
    public boolean isSaveAsAllowed() {
        return false;
    }

    @Override
    public void doSave(IProgressMonitor monitor) {
        // A report never changes.
    }

    @Override
    public void doSaveAs() {
        // See isSaveAsAllowed.
    }
}
