package org.pathline.ui.internal.source;

import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.report.Loader;

/** What the ruler shows in place of heat while a comparison is the report in use. */
public interface LineDifferences {
    /**
     * Call on the user interface's thread. The rows have {@code line}, and {@code heat} from -1 for cheaper to 1 for
     * costlier, with 0 for what lies within the noise.
     */
    Loader.Work<Table> linesOf(String file);

    /** At most eight characters, such as "+120 ms". It may be empty. */
    String label(Row line);

    String tip(Row line);
}
