package org.pathline.ui.internal.report;

import org.pathline.core.Row;

/** A function of a report. Its id holds only within one epoch of the session; after that, its name finds it. */
public record FunctionRef(int id, String name, String image, int epoch) {
    /** Whether a row of a table from any epoch is about this function. */
    public boolean matches(Row row, int rowEpoch) {
        if (rowEpoch == epoch) {
            return row.integer("function_id") == id;
        }
        return row.text("function").equals(name) && (image.isEmpty() || row.text("image").equals(image));
    }
}
