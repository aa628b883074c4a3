package org.pathline.ui.internal.data;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.ITreeContentProvider;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.jface.viewers.StyledString;
import org.eclipse.jface.viewers.TreeViewer;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.ChosenEvent;
import org.pathline.core.CounterList;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** The target's counters, by group, with a search. Those that are chosen, and groups without a slot, are grey. */
final class AvailableEvents {
    /** A search that finds more leaves its groups folded. */
    private static final int MOST_UNFOLDED = 150;

    /** A name that the target does not list, but may take: a raw code, or a pattern. */
    private record Typed(String name) {
    }

    private final Text search;
    private final TreeViewer viewer;
    private final Consumer<List<String>> onAdd;
    private CounterList counters = CounterList.EMPTY;
    private List<ChosenEvent> chosen = List.of();
    /** The names that are chosen, also by a pattern or an alias, in lower case. */
    private Set<String> covered = Set.of();
    private Map<String, OptionalLong> slotsLeft = Map.of();
    private Map<String, List<Row>> found = Map.of();

    AvailableEvents(Composite parent, Consumer<List<String>> onAdd, Consumer<Optional<Row>> onSelect) {
        this.onAdd = onAdd;
        search = new Text(parent, SWT.SEARCH | SWT.ICON_SEARCH | SWT.ICON_CANCEL);
        search.setMessage(Messages.get("counters.search"));
        GridDataFactory.fillDefaults().grab(true, false).applyTo(search);
        viewer = new TreeViewer(parent, SWT.BORDER | SWT.MULTI | SWT.V_SCROLL | SWT.NO_SCROLL);
        GridDataFactory.fillDefaults().grab(true, true).hint(100, 100).applyTo(viewer.getTree());
        viewer.setUseHashlookup(true);
        viewer.setContentProvider(new Content());
        viewer.setLabelProvider(Styles.labels(Object.class, this::label));
        viewer.setInput(this);
        viewer.addSelectionChangedListener(event -> onSelect.accept(
                viewer.getStructuredSelection().getFirstElement() instanceof Row row ? Optional.of(row)
                        : Optional.empty()));
        viewer.addDoubleClickListener(event -> {
            if (viewer.getStructuredSelection().getFirstElement() instanceof String group) {
                viewer.setExpandedState(group, !viewer.getExpandedState(group));
            }
            addSelected();
        });
        search.addListener(SWT.Modify, event -> filter());
        search.addListener(SWT.Traverse, event -> {
            if (event.detail == SWT.TRAVERSE_RETURN) {
                event.doit = false;
                addSelected();
            } else if (event.detail == SWT.TRAVERSE_ESCAPE && !wanted().isEmpty()) {
                event.doit = false;
                search.setText("");
            }
        });
    }

    void show(CounterList list) {
        counters = list;
        mark(chosen);
        filter();
    }

    void mark(List<ChosenEvent> events) {
        chosen = events;
        covered = events.stream().map(ChosenEvent::counter)
                .flatMap(name -> Stream.concat(Stream.of(name),
                        counters.find(name).stream().map(row -> row.text("name"))))
                .map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
        slotsLeft = counters.groups().stream()
                .collect(Collectors.toMap(group -> group, group -> counters.slotsLeft(group, events)));
        viewer.refresh();
    }

    /** The names that are selected and not chosen yet. */
    List<String> selected() {
        return Arrays.stream(viewer.getStructuredSelection().toArray())
                .map(item -> item instanceof Row row ? row.text("name")
                        : item instanceof Typed typed ? typed.name() : "")
                .filter(name -> !name.isEmpty() && !isChosen(name)).toList();
    }

    void addSelected() {
        onAdd.accept(selected());
    }

    private boolean isChosen(String name) {
        return covered.contains(name.toLowerCase(Locale.ROOT));
    }

    private String wanted() {
        return search.getText().strip();
    }

    private void filter() {
        List<String> words = List.of(wanted().toLowerCase(Locale.ROOT).split("\\s+"));
        found = new LinkedHashMap<>();
        for (String group : counters.groups()) {
            found.put(group, counters.in(group).stream().filter(row -> words.stream()
                    .allMatch((row.text("name") + " " + row.text("title") + " " + group)
                            .toLowerCase(Locale.ROOT)::contains))
                    .toList());
        }
        found.values().removeIf(List::isEmpty);
        viewer.setInput(this);
        if (wanted().isEmpty()) {
            found.keySet().stream().limit(1).forEach(group -> viewer.setExpandedState(group, true));
        } else if (found.values().stream().mapToInt(List::size).sum() <= MOST_UNFOLDED) {
            viewer.expandAll();
        }
        if (!wanted().isEmpty()) {
            List<Row> best =
                    Stream.concat(counters.find(wanted()).stream(), found.values().stream().flatMap(List::stream))
                            .filter(row -> found.containsKey(row.text("group"))).limit(1).toList();
            viewer.setSelection(
                    best.isEmpty() ? new StructuredSelection(new Typed(wanted())) : new StructuredSelection(best));
        }
    }

    private final class Content implements ITreeContentProvider {
        @Override
        public Object[] getElements(Object input) {
            return found.isEmpty() && wanted().matches("\\S+") ? new Object[]{new Typed(wanted())}
                    : found.keySet().toArray();
        }

        @Override
        public Object[] getChildren(Object group) {
            return found.getOrDefault(group, List.of()).toArray();
        }

        @Override
        public Object getParent(Object item) {
            return item instanceof Row row ? row.text("group") : null;
        }

        @Override
        public boolean hasChildren(Object item) {
            return item instanceof String;
        }
    }

    private StyledString label(Object item) {
        StyledString label = new StyledString();
        if (item instanceof Row row) {
            boolean isTaken = isChosen(row.text("name"));
            label.append(Formats.cell(row, "name"), isTaken || isFull(row.text("group")) ? Styles.MUTED : null);
            label.append(isTaken ? " \u2713" : "", Styles.ACCENT);
            label.append(row.text("title").equals(row.text("name")) ? "" : "   " + Formats.cell(row, "title"),
                    Styles.MUTED);
        } else if (item instanceof String group) {
            label.append(Formats.printable(group), isFull(group) ? Styles.MUTED : Styles.BOLD);
            label.append("   " + describe(group), Styles.MUTED);
        } else {
            label.append(Messages.get("counters.typed", ((Typed) item).name()));
        }
        return label;
    }

    private boolean isFull(String group) {
        return slotsLeft.getOrDefault(group, OptionalLong.empty()).orElse(1) <= 0;
    }

    private String describe(String group) {
        OptionalLong left = slotsLeft.getOrDefault(group, OptionalLong.empty());
        return left.isEmpty() ? Formats.count(found.getOrDefault(group, List.of()).size())
                : Messages.get("counters.slotsLeft", Math.max(0, left.getAsLong()),
                        counters.slots(group).orElse(0));
    }
}
