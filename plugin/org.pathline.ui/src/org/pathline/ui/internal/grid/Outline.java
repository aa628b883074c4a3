package org.pathline.ui.internal.grid;

import org.pathline.core.Row;

/** Makes a grid's rows a tree. They come depth first, and the column that stretches most is indented. */
public interface Outline {
    int depth(Row row);

    boolean hasChildren(Row row);

    boolean isExpanded(Row row);

    void setExpanded(Row row, boolean isExpanded);
}
