package org.pathline.ui.internal.timeline;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;

import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.ImageDataProvider;
import org.eclipse.swt.graphics.PaletteData;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/**
 * A part of the Timeline that lies on the time axis. It keeps its picture, so that only the marks above it are drawn
 * again as the pointer moves.
 */
public abstract class TimeCanvas extends Surface {
    static final int GRIP = 5;
    private static final double WHEEL_ZOOM = 1.3;
    private static final int WHEEL_PIXELS = 60;

    final Timeline timeline;
    final Axis axis;
    private Image layer;
    private Rectangle layerArea;
    private boolean isLayerStale = true;
    private boolean awaitsGrowth;
    private Point pointer;
    private Point pressed;
    private Drag drag;
    private boolean hasMoved;

    /** What a button does between its press and its release. */
    interface Drag {
        void move(Event mouse);

        default void release(boolean wasDragged) {
        }
    }

    TimeCanvas(Composite parent, Timeline timeline) {
        super(parent, SWT.NONE);
        this.timeline = timeline;
        axis = timeline.axis();
        timeline.listen(change -> {
            if (change == Timeline.Change.REPORT || change == Timeline.Change.VIEW) {
                awaitsGrowth = change == Timeline.Change.REPORT && timeline.session().isLive();
            }
            if (change != Timeline.Change.POINTER) {
                changed(change);
                isLayerStale |= change != Timeline.Change.FOCUS;
            }
            redraw();
        });
        Palette.follow(this, this::repaint);
        listen(SWT.MouseDown, this::mouseDown);
        listen(SWT.MouseMove, this::mouseMove);
        listen(SWT.MouseUp, this::mouseUp);
        listen(SWT.MouseExit, event -> point(null));
        listen(SWT.MouseVerticalWheel, this::wheel);
        listen(SWT.MouseHorizontalWheel, event -> axis.pan(-Integer.signum(event.count) * WHEEL_PIXELS));
        listen(SWT.FocusIn, event -> repaint());
        listen(SWT.FocusOut, event -> repaint());
        addListener(SWT.Dispose, event -> Optional.ofNullable(layer).ifPresent(Image::dispose));
    }

    /** Nothing is heard before the report has been read. */
    final void listen(int type, Consumer<Event> listener) {
        addListener(type, event -> {
            if (timeline.isReady()) {
                listener.accept(event);
            }
        });
    }

    abstract void changed(Timeline.Change change);

    abstract void paintLayer(Easel easel, Rectangle area);

    /** The part of the area that the marks cross. */
    abstract Rectangle plotOf(Rectangle area);

    /** Null if there is nothing to tell. */
    abstract Card cardAt(Point point);

    /** The picture itself has changed. */
    final void repaint() {
        isLayerStale = true;
        redraw();
    }

    /** A live picture stays as it was until this, or its new end would be blank for a moment. */
    final void showLoaded() {
        awaitsGrowth = false;
        repaint();
    }

    @Override
    protected final void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        if (!timeline.isReady() || area.isEmpty()) {
            Drawing.fill(gc, palette.surface(), area);
            return;
        }
        updateLayer(area, palette);
        gc.drawImage(layer, 0, 0);
        try (GcPen pen = new GcPen(gc)) {
            Easel easel = new Easel(pen, palette);
            easel.confine(area);
            paintMarks(easel, area);
            if (timeline.pointerX() >= 0) {
                pen.ink(easel.text, 0.35).box(timeline.pointerX(), plotOf(area).y, 1, plotOf(area).height);
            }
            Card card = pointer == null || hasMoved ? null : cardAt(pointer);
            if (card != null) {
                card.paint(easel, pointer, area);
            }
        }
    }

    private void updateLayer(Rectangle area, Palette palette) {
        if (layer == null || !area.equals(layerArea)) {
            layerArea = area;
            Optional.ofNullable(layer).ifPresent(Image::dispose);
            // One that is made by its size alone has too few pixels for a screen at 200%.
            ImageDataProvider blank = zoom -> new ImageData(area.width * zoom / 100, area.height * zoom / 100, 24,
                    new PaletteData(0xff0000, 0xff00, 0xff));
            layer = new Image(getDisplay(), blank);
            isLayerStale = true;
            awaitsGrowth = false;
        }
        if (isLayerStale && !awaitsGrowth) {
            isLayerStale = false;
            GC gc = new GC(layer);
            paintGround(new Easel(new GcPen(gc), palette), area);
            gc.dispose();
        }
    }

    private void paintGround(Easel easel, Rectangle area) {
        easel.confine(area);
        easel.pen.ink(easel.surface).box(area);
        paintLayer(easel, area);
        easel.confine(area);
    }

    /** All but what follows the pointer, with its top at {@code top}. */
    final void draw(Easel easel, int top) {
        Rectangle area = new Rectangle(0, top, getSize().x, getSize().y);
        paintGround(easel, area);
        paintMarks(easel, area);
    }

    void paintMarks(Easel easel, Rectangle area) {
        Rectangle plot = plotOf(area);
        easel.clip(plot);
        for (Track.Item item : timeline.items(Track.Kind.SHADE)) {
            Rectangle box = axis.box(item.span(), plot.y, plot.height);
            easel.pen.ink(easel.hue(item.color(), 3), 0.13).box(box);
        }
        for (Layout.Bookmark bookmark : timeline.layout().bookmarks) {
            easel.pen.ink(easel.hue(bookmark.hue()), 0.7).box(axis.pixel(bookmark.timeNs()), plot.y, 1, plot.height);
        }
        if (timeline.hasCalipers()) {
            int from = axis.pixel(timeline.calipers().fromNs());
            int to = axis.pixel(timeline.calipers().toNs());
            easel.pen.ink(Palette.blend(easel.surface, easel.text, 0.07), 0.62);
            easel.pen.box(plot.x, plot.y, from - plot.x, plot.height);
            easel.pen.box(to, plot.y, plot.x + plot.width - to, plot.height);
            easel.pen.ink(easel.accent).box(from, plot.y, 1, plot.height);
            easel.pen.box(to - 1, plot.y, 1, plot.height);
        }
        if (timeline.marker() != null) {
            Rectangle box = axis.box(timeline.marker(), plot.y, plot.height);
            easel.pen.ink(easel.text, 0.1).box(box);
            easel.pen.ink(easel.text, 0.7).box(box.x, box.y, Math.min(1, box.width), box.height);
            easel.pen.box(box.x + box.width - 1, box.y, Math.min(1, box.width), box.height);
        }
        easel.clip(null);
    }

    private void mouseDown(Event mouse) {
        setFocus();
        pressed = new Point(mouse.x, mouse.y);
        hasMoved = false;
        drag = mouse.button == 2 ? pan() : press(mouse);
    }

    /** Starts a drag, or returns null. In a plot it stretches the marker, or with Shift the calipers. */
    Drag press(Event mouse) {
        if (mouse.button != 1 || mouse.x < axis.left()) {
            return null;
        }
        if ((mouse.stateMask & SWT.SHIFT) != 0) {
            return stretchCalipers(axis.roundTimeAt(mouse.x));
        }
        Span start = axis.cellAt(axis.timeAt(mouse.x));
        timeline.setMarker(start);
        return moved -> {
            Span end = axis.cellAt(axis.roundTimeAt(moved.x));
            timeline.setMarker(new Span(Math.min(start.fromNs(), end.fromNs()), Math.max(start.toNs(), end.toNs())));
        };
    }

    final Drag stretchCalipers(long fixedNs) {
        return moveCalipers(x -> Span.between(fixedNs, axis.roundTimeAt(x)));
    }

    /** The other panes hear of it only at the release. */
    final Drag moveCalipers(IntFunction<Span> spanAt) {
        return new Drag() {
            @Override
            public void move(Event mouse) {
                Span span = spanAt.apply(mouse.x);
                if (span.lengthNs() > 0) {
                    timeline.dragCalipers(span);
                }
            }

            @Override
            public void release(boolean wasDragged) {
                if (wasDragged) {
                    timeline.setCalipers(timeline.calipers());
                } else {
                    timeline.setMarker(axis.cellAt(axis.timeAt(pressed.x)));
                }
            }
        };
    }

    private Drag pan() {
        long startNs = axis.view().fromNs();
        return mouse -> axis.scrollTo(startNs + (pressed.x - mouse.x) * axis.nsPerPixel());
    }

    private void mouseMove(Event mouse) {
        if (drag == null) {
            showCursor(cursorAt(mouse.x, mouse.y));
        } else if (hasMoved || Math.abs(mouse.x - pressed.x) + Math.abs(mouse.y - pressed.y) > 2) {
            hasMoved = true;
            drag.move(mouse);
        }
        point(new Point(mouse.x, mouse.y));
    }

    private void mouseUp(Event mouse) {
        // GTK may drop the last moves of a quick drag.
        mouseMove(mouse);
        Drag ended = drag;
        boolean wasDragged = hasMoved;
        drag = null;
        hasMoved = false;
        if (ended != null) {
            ended.release(wasDragged);
        }
    }

    int cursorAt(int x, int y) {
        return SWT.CURSOR_ARROW;
    }

    private void point(Point place) {
        pointer = place;
        boolean isOverPlot =
                place != null && !hasMoved && place.x >= axis.left() && place.x < axis.left() + axis.width();
        timeline.point(isOverPlot ? place.x : -1);
    }

    /** The time that a context menu is about: that under the pointer, or else the marker's. */
    final long menuTimeNs() {
        if (timeline.pointerX() >= 0) {
            return axis.roundTimeAt(timeline.pointerX());
        }
        return timeline.marker() != null ? timeline.marker().fromNs()
                : axis.roundTimeAt(axis.left() + axis.width() / 2);
    }

    private void wheel(Event wheel) {
        int turn = Integer.signum(wheel.count);
        wheel.doit = false;
        if ((wheel.stateMask & SWT.SHIFT) != 0) {
            axis.pan(-turn * WHEEL_PIXELS);
        } else if ((wheel.stateMask & SWT.MOD1) != 0 || !scroll(-turn * WHEEL_PIXELS)) {
            axis.zoom(Math.pow(WHEEL_ZOOM, turn), axis.timeAt(Math.max(wheel.x, axis.left())));
        }
    }

    /** Tells whether the plain wheel is for scrolling here. Otherwise it zooms. */
    boolean scroll(int pixels) {
        return false;
    }

    /** Tells whether it used the key. Those that it does not use are for the whole Timeline. */
    boolean key(Event key) {
        return false;
    }

    /** Adds what is about the row, or whatever else was clicked. */
    abstract void fillMenu(IMenuManager menu);

    final void copy(String text) {
        copyText(text);
    }
}
