package org.pathline.debug.internal.hotspots;

import java.util.List;
import java.util.function.Function;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.commands.ActionHandler;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.util.IPropertyChangeListener;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.ISelectionListener;
import org.eclipse.ui.ISharedImages;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.contexts.IContextService;
import org.eclipse.ui.handlers.IHandlerService;
import org.eclipse.ui.part.ViewPart;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Stored;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.ActiveReport;
import org.pathline.ui.internal.source.Hotspot;
import org.pathline.ui.internal.source.SourceOpener;
import org.pathline.ui.internal.spe.Measure;

/** The active report's costliest functions and lines, in little room. It is linked to the editors both ways. */
public final class HotspotsView extends ViewPart {
    public static final String ID = DebugBundle.ID + ".hotspots";
    private static final String IS_UNLINKED = "isUnlinked";

    private final Runnable reload = this::reload;
    private final IPropertyChangeListener onPreference = event -> Activator.later(reload);
    private final ISelectionListener onCaret = (part, selection) -> Caret.of(part).ifPresent(this::follow);
    private Caption caption;
    private Grid functions;
    private Grid lines;
    private Action link;
    private Session session;
    private Loader loader;
    private SourceOpener opener;
    private Hotspot picked;

    private record Ranking(Table functions, Table lines, String source) {
    }

    @Override
    public void createPartControl(Composite parent) {
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(parent);
        DebugBundle.setHelp(parent, "hotspots");
        caption = new Caption(parent, true);
        SashForm halves = new SashForm(parent, SWT.VERTICAL | SWT.SMOOTH);
        halves.setSashWidth(4);
        Palette.paintWith(Palette::line, halves);
        GridDataFactory.fillDefaults().grab(true, true).applyTo(halves);
        halves.addListener(SWT.Resize, event -> halves
                .setOrientation(halves.getSize().x > 2 * halves.getSize().y ? SWT.HORIZONTAL : SWT.VERTICAL));
        functions = grid(halves, "hotspots.functions", row -> Hotspot.of(session, session.functionOf(row)), share(),
                Columns.function().characters(10).tip(Formats::describe), Columns.totalShare().hidden(),
                Columns.image().hidden());
        lines = grid(halves, "hotspots.lines",
                row -> new Hotspot(session, session.functionOf(row), row.text("file"), (int) row.integer("line")),
                share(), lineColumn(), Columns.function().characters(8).stretch(1).hidden());
        createActions();
        ActiveReport.listeners().add(reload);
        DebugBundle.PREFERENCES.addPropertyChangeListener(onPreference);
        getSite().getPage().addPostSelectionListener(onCaret);
        reload();
    }

    private static Column share() {
        return Columns.selfShare().characters(10);
    }

    private static Column lineColumn() {
        return new Column("file", Messages.get("hotspots.line"), 10).stretch(2).exports("file", "line")
                .text(row -> Formats.location(row, "file", "line")).tip(row -> Formats.cell(row, "file"))
                .painter(cell -> {
                    cell.place(cell.palette().text());
                    cell.append("  " + Formats.cell(cell.row(), "function"), cell.palette().muted());
                });
    }

    private Grid grid(Composite parent, String id, Function<Row, Hotspot> spotOf, Column... columns) {
        Grid grid = new Grid(parent, id, List.of(columns));
        grid.onSelect(row -> {
            picked = spotOf.apply(row);
            (grid == lines ? functions : lines).select(-1);
            if (link.isChecked()) {
                opener.open(picked, false, opened -> {}, file -> {});
            }
        });
        grid.onActivate(row -> {
            picked = spotOf.apply(row);
            openSource();
        });
        grid.addListener(SWT.FocusIn, event -> grid.selected().ifPresent(row -> picked = spotOf.apply(row)));
        grid.onMenu(this::fillMenu);
        return grid;
    }

    private void createActions() {
        IDialogSettings settings = Stored.settings(ID);
        link = Actions.toggle(Messages.get("hotspots.link"), null, isOn -> settings.put(IS_UNLINKED, !isOn));
        link.setImageDescriptor(
                PlatformUI.getWorkbench().getSharedImages().getImageDescriptor(ISharedImages.IMG_ELCL_SYNCED));
        link.setChecked(!settings.getBoolean(IS_UNLINKED));
        getViewSite().getActionBars().getToolBarManager().add(link);
        getSite().getService(IContextService.class).activateContext(ID + ".context");
        getSite().getService(IHandlerService.class).activateHandler(Activator.ID + ".openSource",
                new ActionHandler(openSourceAction()));
    }

    private Action openSourceAction() {
        Action action = Actions.push(Messages.get("hotspots.openSource"), Icon.SOURCE, this::openSource);
        action.setActionDefinitionId(Activator.ID + ".openSource");
        return action;
    }

    private void fillMenu(IMenuManager menu) {
        if (picked != null) {
            menu.add(openSourceAction());
            Hotspot.addCommands(menu, getSite());
            menu.add(Actions.push(Messages.get("show.title"), Icon.REPORT, this::showInProfile));
        }
    }

    private void openSource() {
        if (picked != null) {
            opener.open(picked, true, opened -> {}, file -> showInProfile());
        }
    }

    private void showInProfile() {
        if (picked != null) {
            ShowInProfile.reveal(picked, getSite().getPage());
        }
    }

    private void reload() {
        if (caption.isDisposed()) {
            return;
        }
        Session active = ActiveReport.get().orElse(null);
        if (active != session || active == null) {
            cancel();
            session = active;
            picked = null;
            caption.show(Messages.get("hotspots.noReport"), "");
            functions.show(List.of(), session == null ? Messages.get("hotspots.noReport.remedy") : "");
            lines.show(List.of(), "");
            loader = session == null ? null : session.loader(functions::showError);
            opener = session == null ? null : new SourceOpener(getSite().getPage(), session);
        }
        if (loader != null) {
            loader.load(HotspotsView::read, this::show);
        }
    }

    private static Ranking read(Queries queries) throws PathlineException {
        String source = queries.run(View.SUMMARY).find(row -> row.flag("is_selected"))
                .map(row -> Messages.get("hotspots.samples", Formats.count(row.integer("samples")), row.text("source")))
                .orElse("");
        source = Measure.of(queries.selection()).map(Measure::title).orElse(source);
        return new Ranking(queries.run(queries.of(View.FUNCTIONS).flag(Query.Flag.NO_INSTANCES, true)),
                queries.run(View.LINES), source);
    }

    private void show(Ranking ranking) {
        int count = DebugBundle.PREFERENCES.getInt(DebugBundle.HOTSPOT_COUNT);
        caption.show(Catalog.stem(session.path()),
                Formats.join(ranking.source(),
                        session.selection().isNarrowed() ? Messages.get("hotspots.narrowed") : ""));
        functions.show(ranking.functions().stream().filter(row -> row.integer("self") > 0).limit(count).toList(),
                Messages.get("hotspots.noSamples"));
        lines.show(ranking.lines().stream().filter(row -> row.hasValue("file") && row.integer("line") > 0).limit(count)
                .toList(), functions.rows().isEmpty() ? "" : Messages.get("hotspots.noLines"));
        if (picked != null && picked.file().isEmpty()) {
            functions.select(functions.indexOf(session.rowsOf(picked.function())));
        } else if (picked != null) {
            selectLine(picked.file(), picked.line());
        }
    }

    private void selectLine(String file, int line) {
        lines.select(lines.indexOf(row -> row.integer("line") == line && row.text("file").equals(file)));
    }

    private void follow(Caret caret) {
        Row row = caret.heat().rows().get(caret.line());
        if (link.isChecked() && row != null && session != null && !caret.heat().isComparison()
                && getSite().getPage().getActivePart() != this) {
            picked = new Hotspot(session, session.functionOf(row), caret.heat().name(), (int) row.integer("line"));
            selectLine(picked.file(), picked.line());
            functions.select(functions.indexOf(session.rowsOf(picked.function())));
        }
    }

    private void cancel() {
        if (loader != null) {
            loader.cancel();
        }
    }

    @Override
    public <T> T getAdapter(Class<T> type) {
        return type == Hotspot.class ? type.cast(picked) : super.getAdapter(type);
    }

    @Override
    public void setFocus() {
        if (!lines.isFocusControl()) {
            functions.setFocus();
        }
    }

    @Override
    public void dispose() {
        ActiveReport.listeners().remove(reload);
        DebugBundle.PREFERENCES.removePropertyChangeListener(onPreference);
        getSite().getPage().removePostSelectionListener(onCaret);
        cancel();
        super.dispose();
    }
}
