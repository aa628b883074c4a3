package org.pathline.ui.internal.grid;

import org.pathline.core.Row;

/** Makes a grid a tree. Its rows are those of a view such as "call-paths", whose columns tell their place. */
public interface Outline {
    void setExpanded(Row row, boolean isExpanded);

    default int depth(Row row) {
        return (int) row.integer("depth");
    }

    default boolean hasChildren(Row row) {
        return row.integer("children") > 0;
    }

    default boolean isExpanded(Row row) {
        return row.flag("is_expanded");
    }
}
