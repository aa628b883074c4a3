package org.pathline.ui.internal.data;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.action.Action;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.ColumnViewerToolTipSupport;
import org.eclipse.jface.viewers.ITreeContentProvider;
import org.eclipse.jface.viewers.StyledCellLabelProvider;
import org.eclipse.jface.viewers.StyledString;
import org.eclipse.jface.viewers.TreeViewer;
import org.eclipse.jface.viewers.ViewerCell;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Catalog;
import org.pathline.core.FileNames;
import org.pathline.core.Host;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.FileChoice;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/** The tree of captures and their reports, with what can be done to them. */
final class CaptureList {
    private final Notice notice;
    private final TreeViewer viewer;
    private final Invitation invitation;
    private final List<Entry> shown = new ArrayList<>();
    private final Job lister = Jobs.create(Messages.get("data.listing"), this::list);

    CaptureList(Composite parent) {
        notice = new Notice(parent);
        viewer = new TreeViewer(parent, SWT.MULTI | SWT.NO_SCROLL | SWT.V_SCROLL);
        GridDataFactory.fillDefaults().grab(true, true).applyTo(viewer.getControl());

        viewer.setContentProvider(new Content());
        viewer.setLabelProvider(new Labels());
        viewer.setInput(shown);
        viewer.getTree().setData("id", "captures");
        ColumnViewerToolTipSupport.enableFor(viewer);
        viewer.addDoubleClickListener(event -> commands().open());
        viewer.getTree().addListener(SWT.KeyDown, key -> {
            if (key.keyCode == SWT.DEL) {
                commands().delete();
            } else if (key.keyCode == SWT.F2) {
                commands().rename();
            }
        });
        Actions.addMenu(viewer.getTree(), menu -> {
            commands().fill(menu);
            imports().forEach(menu::add);
        });
        invitation = new Invitation(parent);
        GridDataFactory.fillDefaults().grab(true, true).applyTo(invitation);
        Fields.setShown(false, invitation);
        Actions.addMenu(invitation, menu -> imports().forEach(menu::add));
        Drops.accept(invitation, paths -> paths.forEach(FileJobs::importFile));
        Drops.accept(viewer.getTree(), paths -> paths.forEach(FileJobs::importFile));
    }

    List<Action> imports() {
        return List.of(Actions.push(Messages.get("data.importFile"), Icon.IMPORT, () -> chooseImport(false)),
                Actions.push(Messages.get("data.importFolder"), null, () -> chooseImport(true)));
    }

    private void chooseImport(boolean isFolder) {
        Fields.choosePath(viewer.getControl().getShell(), isFolder).flatMap(FileChoice::of)
                .ifPresent(FileJobs::importFile);
    }

    void refresh() {
        lister.schedule();
    }

    private void list() {
        try {
            Path folder = Captures.folder();
            Optional<String> obstacle = Host.obstacle().map(Errors::describe);
            Table catalog = obstacle.isEmpty() && Files.isDirectory(folder) ? Catalog.list(folder) : Table.EMPTY;
            Map<Boolean, List<Row>> byUse =
                    catalog.stream().collect(Collectors.partitioningBy(row -> FileNames.isUsable(row.text("path"))));
            Activator.later(() -> {
                if (!viewer.getControl().isDisposed()) {
                    obstacle.ifPresent(invitation::replaceWith);
                    show(Entry.of(byUse.get(true)));
                    notice.show(explain(byUse.get(false)), "", null);
                }
            });
        } catch (PathlineException e) {
            Errors.show(Messages.get("data.failed"), e);
        }
    }

    private static String explain(List<Row> unusable) {
        return unusable.isEmpty() ? ""
                : Messages.get("data.unnameable", unusable.size(),
                        Errors.describe(FileNames.refusal(Formats.fileName(Formats.cell(unusable.get(0), "path")))));
    }

    /** Keeps the rows that are there, so that a click under way still finds its own. */
    private void show(List<Entry> entries) {
        List<Entry> known = List.copyOf(shown);
        shown.clear();
        shown.addAll(entries);
        viewer.refresh();
        Fields.setShown(entries.isEmpty(), invitation);
        Fields.setShown(!entries.isEmpty(), viewer.getTree());
        invitation.getParent().layout();
        // A capture's only report opens from the capture's own row, and so stays folded.
        entries.stream().filter(entry -> entry.reports().size() > 1)
                .filter(entry -> !known.contains(entry)
                        || known.get(known.indexOf(entry)).reports().size() < entry.reports().size())
                .forEach(entry -> viewer.setExpandedState(entry, true));
        Set<String> captures = entries.stream().filter(entry -> !entry.isReport())
                .map(entry -> Catalog.stem(entry.path())).collect(Collectors.toSet());
        // A live report can be listed apart from its capture for a moment, far down.
        entries.stream().filter(entry -> !known.isEmpty() && !known.contains(entry))
                .filter(entry -> !entry.isReport() || !captures.contains(Catalog.stem(entry.path())))
                .limit(1).forEach(viewer::reveal);
    }

    private EntryCommands commands() {
        return new EntryCommands(viewer.getControl().getShell(),
                Arrays.stream(viewer.getStructuredSelection().toArray()).map(Entry.class::cast).toList(),
                List.copyOf(shown));
    }

    /** Stands in for the tree while there is nothing to list. */
    private static final class Invitation extends Surface {
        private String text = Messages.get("data.empty");

        Invitation(Composite parent) {
            super(parent, SWT.NO_FOCUS);
        }

        void replaceWith(String obstacle) {
            text = obstacle;
            redraw();
        }

        @Override
        public String spoken() {
            return text;
        }

        @Override
        protected void paint(GC gc, Palette palette) {
            Drawing.fill(gc, palette.surface(), getClientArea());
            Drawing.message(gc, spoken(), palette.muted(), getClientArea());
        }
    }

    private static final class Content implements ITreeContentProvider {
        @Override
        public Object[] getElements(Object input) {
            return ((List<?>) input).toArray();
        }

        @Override
        public Object[] getChildren(Object entry) {
            return ((Entry) entry).reports().toArray();
        }

        @Override
        public Object getParent(Object entry) {
            return null;
        }

        @Override
        public boolean hasChildren(Object entry) {
            return !((Entry) entry).reports().isEmpty();
        }
    }

    private static final class Labels extends StyledCellLabelProvider {
        @Override
        public void update(ViewerCell cell) {
            Entry entry = (Entry) cell.getElement();
            StyledString label = entry.label();
            cell.setText(label.getString());
            cell.setStyleRanges(label.getStyleRanges());
            cell.setImage((entry.isReport() ? Icon.REPORT : Icon.CAPTURE).image());
        }

        @Override
        public String getToolTipText(Object entry) {
            return Formats.withoutMnemonics(((Entry) entry).tip());
        }
    }
}
