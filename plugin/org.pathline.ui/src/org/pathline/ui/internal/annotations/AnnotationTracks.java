package org.pathline.ui.internal.annotations;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.RGB;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.timeline.Span;
import org.pathline.ui.internal.timeline.Track;
import org.pathline.ui.internal.timeline.TrackSource;

/** Puts annotations on the Timeline, and shades the time that a selection of spans leaves out. */
public final class AnnotationTracks implements TrackSource {
    private static final int PIXELS_PER_BIN = 3;
    private static final int MOST_TRACKS = 100;
    private static final int THUMBNAIL_SIDE = 96;
    private static final RGB LEFT_OUT = new RGB(112, 118, 128);

    /** Those that were in view last. */
    private volatile Map<PictureKey, Optional<ImageData>> thumbnails = Map.of();

    /** An image's number alone would also fit one in another report. */
    private record PictureKey(long number, long timeNs, long tid) {
    }

    @Override
    public List<Track> load(Queries queries, Span view, int pixels) throws PathlineException {
        Table listed = queries.run(new Query(View.TRACKS));
        if (listed.isEmpty()) {
            return List.of();
        }
        int bins = Math.max(1, pixels / PIXELS_PER_BIN);
        Selection inView = Selection.ALL.withRange(view.fromNs(), view.toNs());
        Table rows = queries.run(new Query(View.TRACK_ITEMS).selection(inView).bins(bins));
        Map<Long, List<Track.Item>> items = itemsByTrack(queries, rows);
        List<Track> tracks = arrange(listed, items);
        if (queries.selection().spans() != null) {
            Query ranges = new Query(View.RANGES).selection(inView.withSpans(queries.selection().spans())).bins(bins);
            tracks.add(new Track(Track.Kind.SHADE, Messages.get("log.outside"), 0, between(queries.run(ranges), view)));
        }
        return tracks;
    }

    private Map<Long, List<Track.Item>> itemsByTrack(Queries queries, Table rows) throws PathlineException {
        Map<Long, List<Track.Item>> items = new HashMap<>();
        Map<PictureKey, Optional<ImageData>> shown = new HashMap<>();
        for (Row row : rows) {
            Annotation annotation = new Annotation(row);
            Track.Item item = itemOf(annotation);
            if (annotation.is("image")) {
                PictureKey key = new PictureKey(row.integer("number"), item.span().fromNs(), row.integer("tid"));
                Optional<ImageData> known = thumbnails.get(key);
                shown.put(key, known != null ? known : Pictures.load(queries, key.number(), THUMBNAIL_SIDE));
                item = item.showing(shown.get(key).orElse(null));
            }
            items.computeIfAbsent(row.integer("track"), track -> new ArrayList<>()).add(item);
        }
        thumbnails = shown;
        return items;
    }

    private static Track.Item itemOf(Annotation annotation) {
        Row row = annotation.row();
        boolean isCrowd = row.integer("count") > 1;
        String details = isCrowd ? Messages.get("log.crowd", Formats.cell(row, "count")) : annotation.details();
        Track.Item item = Track.Item.of(annotation.span(), Formats.cell(row, "text"), details)
                .colored(annotation.color()).inLane((int) row.integer("depth")).opening(site -> {
                    if (annotation.isSelectable()) {
                        site.session().select(annotation.selectAlone(site.session().selection()));
                    } else {
                        site.showTime(PaneKind.LOG, annotation.span());
                    }
                });
        if (!annotation.is("job") || isCrowd) {
            return item;
        }
        // Jobs' numbers are private to a map of a process.
        long map = (long) ((row.integer("pid") + row.text("group")).hashCode() >>> 1) << Integer.SIZE;
        return item.linked(map | row.integer("number"), Arrays.stream(row.text("after").split(" "))
                .filter(number -> !number.isEmpty()).map(number -> map | Long.parseLong(number)).toList());
    }

    /** A heading stands above the tracks of each group. Markers go to the ruler. */
    private static List<Track> arrange(Table listed, Map<Long, List<Track.Item>> items) {
        Set<Row> busiest = listed.stream().sorted(Comparator.comparingLong(row -> -row.integer("count")))
                .limit(MOST_TRACKS).collect(Collectors.toSet());
        boolean hasProcesses = listed.stream().mapToLong(row -> row.integer("pid")).distinct().count() > 1;
        List<Track> tracks = new ArrayList<>();
        String heading = "";
        for (Row row : listed) {
            List<Track.Item> own = items.getOrDefault(row.integer("track"), List.of());
            if (row.text("kind").equals("marker")) {
                tracks.add(new Track(Track.Kind.BOOKMARKS, "", 0, own));
            } else if (busiest.contains(row)) {
                String process = hasProcesses ? Formats.cell(row, "process") + " " + Formats.cell(row, "pid") : "";
                String group = Formats.join(Formats.cell(row, "group"), process);
                if (!group.isEmpty() && !group.equals(heading)) {
                    tracks.add(new Track(Track.Kind.ROW, group, 0, List.of()));
                }
                heading = group;
                String title = row.text("kind").equals("image") ? Messages.get("log.images")
                        : Formats.join(Formats.cell(row, "channel"), Formats.cell(row, "thread"));
                tracks.add(
                        new Track(Track.Kind.ROW, title, (int) row.integer("depth") + (group.isEmpty() ? 0 : 1), own));
            }
        }
        if (listed.size() > MOST_TRACKS) {
            tracks.add(new Track(Track.Kind.ROW,
                    Messages.get("log.moreTracks", Formats.count(listed.size() - MOST_TRACKS)), 0, List.of()));
        }
        return tracks;
    }

    private static List<Track.Item> between(Table ranges, Span view) {
        List<Track.Item> gaps = new ArrayList<>();
        long fromNs = view.fromNs();
        for (int index = 0; index <= ranges.size(); index++) {
            Span next = index == ranges.size() ? Span.at(view.toNs())
                    : Span.ofSeconds(ranges.get(index).real("time"), ranges.get(index).real("duration"));
            if (next.fromNs() > fromNs) {
                gaps.add(Track.Item.of(new Span(fromNs, next.fromNs()), "", Messages.get("log.outside"))
                        .colored(LEFT_OUT));
            }
            fromNs = next.toNs();
        }
        return gaps;
    }
}
