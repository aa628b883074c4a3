package org.pathline.ui.internal.grid;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.pathline.core.Row;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Stored;

/** Which of a grid's columns show, and where. The user's choices are remembered. */
final class ColumnSet {
    private static final int NARROWEST = 24;
    private static final int SORT_MARK_WIDTH = 12;

    /** A visible column's place, from the left of the first. */
    record Span(Column column, int x, int width) {
        int end() {
            return x + width;
        }
    }

    private final IDialogSettings settings;
    private final Map<Column, String> largest = new HashMap<>();
    private List<Column> columns = List.of();
    private List<Span> spans = List.of();

    ColumnSet(String gridId) {
        settings = Stored.settings("columns." + gridId);
    }

    void set(List<Column> value) {
        columns = List.copyOf(value);
    }

    /** Widens the columns of figures to their largest, because a figure that is cut would mislead. */
    void fitFigures(List<Row> rows) {
        largest.clear();
        for (Column column : columns) {
            if (column.alignment() == SWT.RIGHT) {
                rows.stream().max(Comparator.comparingDouble(row -> row.real(column.name())))
                        .ifPresent(row -> largest.put(column, column.textOf(row)));
            }
        }
    }

    List<Span> spans() {
        return spans;
    }

    List<Column> visible() {
        return columns.stream().filter(this::isVisible).toList();
    }

    int totalWidth() {
        return spans.isEmpty() ? 0 : spans.get(spans.size() - 1).end();
    }

    Optional<Span> at(int x) {
        return spans.stream().filter(span -> x >= span.x() && x < span.end()).findFirst();
    }

    private boolean isVisible(Column column) {
        String chosen = settings.get(column.name() + ".visible");
        return chosen == null ? !column.isHiddenAtFirst() : Boolean.parseBoolean(chosen);
    }

    private boolean isResized(Column column) {
        return settings.get(column.name() + ".width") != null;
    }

    void resize(Column column, int width) {
        settings.put(column.name() + ".width", Math.max(NARROWEST, width));
    }

    /** The graphics context has the cells' font. */
    void layout(GC gc, int available) {
        double digit = gc.stringExtent("0000000000").x / 10.0;
        List<Column> shown = visible();
        // Digits may differ in width, so there is one to spare.
        double[] needed = shown.stream().mapToDouble(column -> Math.max(column.characters() * digit,
                gc.stringExtent(largest.getOrDefault(column, "")).x + digit)).toArray();
        gc.setFont(JFaceResources.getDefaultFont());
        int[] widths = new int[shown.size()];
        int weights = 0;
        for (int index = 0; index < widths.length; index++) {
            Column column = shown.get(index);
            int content =
                    (int) Math.max(needed[index], gc.stringExtent(column.title()).x + SORT_MARK_WIDTH);
            widths[index] = isResized(column) ? settings.getInt(column.name() + ".width") : content + 2 * Cell.PADDING;
            weights += isResized(column) ? 0 : column.stretchWeight();
        }
        int spare = Math.max(0, available - Arrays.stream(widths).sum());
        spans = new ArrayList<>();
        for (int index = 0; index < widths.length; index++) {
            Column column = shown.get(index);
            int extra = weights == 0 || isResized(column) ? 0 : spare * column.stretchWeight() / weights;
            spans.add(new Span(column, totalWidth(), widths[index] + extra));
        }
    }

    void fillMenu(IMenuManager menu, Runnable onChange) {
        Map<String, IMenuManager> groups = new LinkedHashMap<>();
        for (Column column : columns) {
            Action action = Actions.toggle(Formats.withoutMnemonics(column.title()), null, isOn -> {
                settings.put(column.name() + ".visible", isOn);
                onChange.run();
            });
            action.setChecked(isVisible(column));
            action.setEnabled(!visible().equals(List.of(column)));
            (column.groupTitle().isEmpty() ? menu : groups.computeIfAbsent(column.groupTitle(), MenuManager::new))
                    .add(action);
        }
        groups.values().forEach(menu::add);
        menu.add(new Separator());
        menu.add(Actions.push(Messages.get("grid.reset"), null, () -> {
            for (Column column : columns) {
                settings.put(column.name() + ".visible", (String) null);
                settings.put(column.name() + ".width", (String) null);
            }
            onChange.run();
        }));
    }
}
