package org.pathline.ui.internal.data;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.IStructuredContentProvider;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.jface.viewers.StyledString;
import org.eclipse.jface.viewers.TableViewer;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.ChosenEvent;
import org.pathline.core.CounterList;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** The events that a capture will collect, above the settings of the selected one. */
final class CollectedEvents {
    private final List<ChosenEvent> events = new ArrayList<>();
    private final TableViewer viewer;
    private final EventSettings settings;
    private final Runnable onChange;
    private CounterList counters = CounterList.EMPTY;

    CollectedEvents(Composite parent, Runnable onChange, Runnable onSelect) {
        this.onChange = onChange;
        viewer = new TableViewer(parent, SWT.BORDER | SWT.MULTI | SWT.V_SCROLL | SWT.NO_SCROLL | SWT.FULL_SELECTION);
        GridDataFactory.fillDefaults().grab(true, true).hint(100, 60).applyTo(viewer.getControl());
        // The items are places in the list, so that a row stays selected while its event is edited.
        viewer.setContentProvider(
                (IStructuredContentProvider) input -> IntStream.range(0, events.size()).boxed().toArray());
        viewer.setLabelProvider(Styles.labels(Integer.class, this::label));
        viewer.setInput(events);
        settings = new EventSettings(parent, edited -> {
            events.set(viewer.getTable().getSelectionIndex(), edited);
            viewer.refresh();
            onChange.run();
        });
        viewer.addSelectionChangedListener(event -> {
            showSettings();
            onSelect.run();
        });
        viewer.addDoubleClickListener(event -> removeSelected());
        viewer.getControl().addListener(SWT.KeyDown, key -> {
            if (key.keyCode == SWT.DEL) {
                removeSelected();
            }
        });
    }

    List<ChosenEvent> events() {
        return List.copyOf(events);
    }

    boolean hasSelection() {
        return viewer.getTable().getSelectionCount() > 0;
    }

    void show(List<ChosenEvent> shown) {
        events.clear();
        events.addAll(shown);
        viewer.setInput(events);
        viewer.setSelection(StructuredSelection.EMPTY);
    }

    void show(CounterList list) {
        counters = list;
        viewer.refresh();
        showSettings();
    }

    /** Selects the last of them, so that it can be given a threshold at once. */
    void add(List<String> names) {
        List<ChosenEvent> added = names.stream().map(ChosenEvent::of)
                .filter(event -> events.stream().noneMatch(known -> known.counter().equalsIgnoreCase(event.counter())))
                .toList();
        if (!added.isEmpty()) {
            events.addAll(added);
            viewer.refresh();
            viewer.setSelection(new StructuredSelection(events.size() - 1), true);
            onChange.run();
        }
    }

    void removeSelected() {
        show(IntStream.range(0, events.size()).filter(index -> !viewer.getTable().isSelected(index))
                .mapToObj(events::get)
                .toList());
        onChange.run();
    }

    private void showSettings() {
        boolean isOne = viewer.getTable().getSelectionCount() == 1;
        ChosenEvent event = isOne ? events.get(viewer.getTable().getSelectionIndex()) : null;
        settings.show(event, isOne ? counters.find(event.counter()).stream().findFirst() : Optional.empty());
    }

    private StyledString label(Integer index) {
        ChosenEvent event = events.get(index);
        StyledString label = new StyledString(Formats.printable(event.counter()));
        if (event.every().matches("\\d{1,18}") && Long.parseLong(event.every()) > 1) {
            label.append("   " + Messages.get("counters.sampledEvery", Formats.count(Long.parseLong(event.every()))),
                    Styles.ACCENT);
        } else if (!event.every().isEmpty() || event.isSpe()) {
            label.append("   " + Messages.get("counters.sampled"), Styles.ACCENT);
        }
        List<Row> rows = counters.find(event.counter());
        if (event.isSpe() && event.name().contains("/")) {
            return label.append("   " + Formats.printable(event.name().split("/", 2)[1].replace(",", ", ")),
                    Styles.MUTED);
        }
        if (counters.size() > 0 && !counters.offers(event)) {
            label.append("   " + Messages.get("counters.unlisted"), Styles.HOT);
        } else if (rows.size() == 1 && !rows.get(0).text("title").equals(event.name())) {
            label.append("   " + Formats.cell(rows.get(0), "title"), Styles.MUTED);
        } else if (rows.size() > 1) {
            label.append("   " + Messages.get("counters.count", rows.size()), Styles.MUTED);
        }
        return label;
    }
}
