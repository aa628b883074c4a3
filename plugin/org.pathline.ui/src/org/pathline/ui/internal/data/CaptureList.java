package org.pathline.ui.internal.data;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.action.Action;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.ColumnViewerToolTipSupport;
import org.eclipse.jface.viewers.ITreeContentProvider;
import org.eclipse.jface.viewers.StyledCellLabelProvider;
import org.eclipse.jface.viewers.StyledString;
import org.eclipse.jface.viewers.TreeViewer;
import org.eclipse.jface.viewers.ViewerCell;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;

/** The tree of captures and their reports, with what can be done to them. */
final class CaptureList {
    private final TreeViewer viewer;
    private final List<Entry> shown = new ArrayList<>();
    private final Job lister = Jobs.create(Messages.get("data.listing"), this::list);
    private final Action open =
            Actions.push(Messages.get("data.open"), Icon.REPORT, () -> selected().forEach(this::open));
    private final Action analyze =
            Actions.push(Messages.get("editor.analyze"), Icon.ANALYZE, () -> selected().forEach(this::analyze));
    private final Action delete = Actions.push(Messages.get("data.delete"), Icon.DELETE, this::delete);

    CaptureList(Composite parent) {
        viewer = new TreeViewer(parent, SWT.MULTI | SWT.NO_SCROLL | SWT.V_SCROLL);
        GridDataFactory.fillDefaults().grab(true, true).applyTo(viewer.getControl());

        viewer.setContentProvider(new Content());
        viewer.setLabelProvider(new Labels());
        viewer.setInput(shown);
        ColumnViewerToolTipSupport.enableFor(viewer);
        viewer.addDoubleClickListener(event -> open.run());
        viewer.getTree().addListener(SWT.KeyDown, key -> {
            if (key.keyCode == SWT.DEL) {
                delete();
            }
        });
        Actions.addMenu(viewer.getTree(), menu -> {
            List<Entry> entries = selected();
            open.setEnabled(!entries.isEmpty());
            analyze.setEnabled(entries.size() == 1 && !entries.get(0).isReport());
            delete.setEnabled(!entries.isEmpty());
            List.of(open, analyze, delete).forEach(menu::add);
        });
    }

    void refresh() {
        lister.schedule();
    }

    private void list() {
        try {
            Path folder = Captures.folder();
            List<Entry> entries = Files.isDirectory(folder) ? Entry.of(Catalog.list(folder)) : List.of();
            Activator.later(() -> {
                if (!viewer.getControl().isDisposed()) {
                    show(entries);
                }
            });
        } catch (PathlineException e) {
            Errors.show(Messages.get("data.failed"), e);
        }
    }

    /** Keeps the rows that are there, so that a click under way still finds its own. */
    private void show(List<Entry> entries) {
        List<Entry> known = List.copyOf(shown);
        shown.clear();
        shown.addAll(entries);
        viewer.refresh();
        entries.stream()
                .filter(entry -> !known.contains(entry)
                        || known.get(known.indexOf(entry)).reports().size() < entry.reports().size())
                .forEach(entry -> viewer.setExpandedState(entry, true));
    }

    /** A capture that is being recorded is left alone. */
    private List<Entry> selected() {
        return Arrays.stream(viewer.getStructuredSelection().toArray()).map(Entry.class::cast)
                .filter(entry -> !entry.isRecording()).toList();
    }

    private void open(Entry entry) {
        if (entry.isReport()) {
            Captures.open(entry.path());
        } else {
            analyze(entry);
        }
    }

    private void analyze(Entry capture) {
        if (capture.reports().isEmpty()) {
            AnalysisJob.analyze(capture.path());
        } else {
            AnalyzeDialog.open(viewer.getControl().getShell(), capture.path(), capture.reports().get(0).path());
        }
    }

    private void delete() {
        List<Path> paths =
                selected().stream().flatMap(entry -> Stream.concat(Stream.of(entry), entry.reports().stream()))
                        .map(Entry::path).distinct().toList();
        String names = paths.stream().map(path -> path.getFileName().toString()).collect(Collectors.joining(", "));
        if (!paths.isEmpty() && MessageDialog.openConfirm(viewer.getControl().getShell(), Messages.get("delete.title"),
                Formats.withoutMnemonics(Messages.get("delete.question", Formats.printable(names))))) {
            paths.forEach(Captures::closeEditors);
            Jobs.start(Messages.get("delete.title"), () -> {
                paths.forEach(Captures::delete);
                refresh();
            });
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
