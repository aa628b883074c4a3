package org.pathline.ui.internal.timeline;

import java.util.List;

import org.pathline.core.PathlineException;
import org.pathline.ui.internal.report.Queries;

/** Feeds the Timeline with tracks. PaneKind lists the sources. */
public interface TrackSource {
    /**
     * Runs in a job, whenever the view moves or the report changes. It returns the same rows wherever the view is, each
     * with the items that touch it, and no more of them than so many pixels can show. Bookmarks may lie outside it.
     */
    List<Track> load(Queries queries, Span view, int pixels) throws PathlineException;
}
