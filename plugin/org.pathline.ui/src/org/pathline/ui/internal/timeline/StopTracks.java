package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.List;

import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.View;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.report.Queries;

/** A debugger's stops: each is a shaded stretch, and each that the user can have noticed is also a bookmark. */
public final class StopTracks implements TrackSource {
    @Override
    public List<Track> load(Queries queries, Span view, int pixels) throws PathlineException {
        List<Track.Item> shades = new ArrayList<>();
        List<Track.Item> bookmarks = new ArrayList<>();
        long pixelNs = view.lengthNs() / Math.max(1, pixels);
        long shadedUntilNs = Long.MIN_VALUE;
        for (Row stop : queries.run(queries.of(View.STOPS).selection(Selection.ALL))) {
            Span span = Span.ofSeconds(stop.real("time"), stop.real("duration"));
            String details = Formats.join(
                    Messages.get("stops.details", Formats.cell(stop, "pid"), Formats.seconds(stop.real("duration"))),
                    stop.flag("is_left_out") ? Messages.get("stops.leftOut") : "");
            String label = stop.flag("is_brief") ? "" : Messages.get("stops.label", bookmarks.size() + 1);
            if (!label.isEmpty()) {
                bookmarks.add(Track.Item.of(Span.at(span.fromNs()), label, details));
            }
            if (span.toNs() > Math.max(view.fromNs(), shadedUntilNs + pixelNs) && span.fromNs() < view.toNs()) {
                shades.add(Track.Item.of(span, Messages.get("stops.title"), details));
                shadedUntilNs = span.toNs();
            }
        }
        return List.of(new Track(Track.Kind.SHADE, Messages.get("stops.title"), 0, shades),
                new Track(Track.Kind.BOOKMARKS, Messages.get("stops.title"), 0, bookmarks));
    }
}
