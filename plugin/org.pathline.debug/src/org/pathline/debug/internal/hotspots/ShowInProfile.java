package org.pathline.debug.internal.hotspots;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;

import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.ui.ISources;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.IWorkbenchPart;
import org.eclipse.ui.handlers.HandlerUtil;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.debugger.Frame;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Names;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.ActiveReport;
import org.pathline.ui.internal.source.Hotspot;

/** Shows an editor's line, or the frame that the Debug view has selected, in the active report's Code pane. */
public final class ShowInProfile extends AbstractHandler {
    @Override
    public Object execute(ExecutionEvent event) {
        IWorkbenchPart part = HandlerUtil.getActivePart(event);
        Optional<Caret> caret = Caret.of(part);
        Object element = DebugUITools.getDebugContext();
        if (caret.isPresent()) {
            Inputs.pathOf(caret.get().editor().getEditorInput())
                    .ifPresent(file -> show(part, new Frame("", file.toString(), caret.get().profiledLine())));
        } else if (Frame.isFrame(element)) {
            DebugBundle.start(Messages.get("show.title"), monitor -> {
                Frame frame = Frame.of(element).orElseThrow(
                        () -> new Problem(Messages.get("show.noFrame"), Messages.get("show.noFrame.remedy")));
                Activator.later(() -> show(part, frame));
            });
        }
        return null;
    }

    @Override
    public void setEnabled(Object context) {
        setBaseEnabled(ActiveReport.get().isPresent()
                && (Caret.of(HandlerUtil.getVariable(context, ISources.ACTIVE_PART_NAME)).isPresent()
                        || Frame.isFrame(DebugUITools.getDebugContext())));
    }

    private record Found(Row function, String file) {
    }

    private static void show(IWorkbenchPart from, Frame place) {
        ActiveReport.get().ifPresent(session -> session.loader(error -> Errors.show(Messages.get("show.title"), error))
                .load(queries -> find(queries, place), found -> {
                    if (found.isEmpty()) {
                        DebugBundle.remark(from, Messages.get("show.noSamples", Catalog.stem(session.path()),
                                place.function().isEmpty() ? Formats.fileName(place.file()) : place.function()));
                        return;
                    }
                    reveal(new Hotspot(session, session.functionOf(found.get().function()), found.get().file(),
                            place.line()), from.getSite().getPage());
                }));
    }

    /** If the spot is of a comparison, which has no Code pane, it opens the report of the newer side. */
    static void reveal(Hotspot spot, IWorkbenchPage page) {
        Session session = spot.session();
        ReportEditor.showing(session.path()).stream().filter(editor -> editor.session() == session).findFirst()
                .ifPresentOrElse(editor -> {
                    editor.getSite().getPage().activate(editor);
                    editor.navigate(PaneKind.CODE, spot.function());
                    if (!spot.file().isEmpty()) {
                        editor.pane().revealLine(spot.file(), spot.line());
                    }
                }, () -> ReportEditor.open(page, session.path()));
    }

    /** The function of the nearest sampled line. If the place names one, only that will do. */
    private static Optional<Found> find(Queries queries, Frame place) throws PathlineException {
        Table lines =
                place.file().isEmpty() ? Table.EMPTY : queries.run(queries.of(View.FILE_LINES).file(place.file()));
        String name = withoutParameters(place.function());
        Predicate<Row> fits = row -> name.isEmpty() || withoutParameters(row.text("function")).equals(name);
        Optional<Found> byLine = lines.stream().filter(fits.or(row -> row.integer("line") == place.line()))
                .min(Comparator.comparingLong(row -> Math.abs(row.integer("line") - place.line())))
                .map(row -> new Found(row, row.text("file")));
        return byLine.isPresent() || name.isEmpty() ? byLine
                : queries.run(queries.of(View.FUNCTIONS).filter(name)).find(fits).map(row -> new Found(row, ""));
    }

    private static String withoutParameters(String function) {
        return function.substring(0, Names.parametersAt(function));
    }
}
