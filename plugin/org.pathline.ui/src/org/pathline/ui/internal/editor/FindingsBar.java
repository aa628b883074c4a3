package org.pathline.ui.internal.editor;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

import org.eclipse.core.runtime.preferences.IEclipsePreferences;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Stored;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.timeline.Span;

/**
 * The findings, a line each, and each a link to its evidence. They are those of the whole recording, so that the list
 * stays put while its links change the selection.
 */
public final class FindingsBar extends Surface {
    private static final String COLLAPSED = "findings.collapsed";
    private static final int PADDING = 3;
    private static final int TEXT_LEFT = 34;
    private static final int GAP = 12;

    private final IEclipsePreferences preferences = Stored.node(Activator.ID);
    private final GridData placement = new GridData(SWT.FILL, SWT.TOP, true, false);
    private final ReportEditor editor;
    private final Loader loader;
    private final int rowHeight = lineHeight() + 4;
    private List<Row> findings = List.of();
    private boolean isCollapsed = preferences.getBoolean(COLLAPSED, false);
    private int epoch = -1;
    private int cursor;
    private int hovered = -1;

    FindingsBar(Composite parent, ReportEditor editor) {
        super(parent, SWT.NONE);
        this.editor = editor;
        // A report that cannot be read says so in its banner and its panes.
        loader = editor.session().loader(this, error -> show(List.of()));
        placement.widthHint = 1;
        setLayoutData(placement);
        addListener(SWT.MouseMove, event -> hover(rowAt(event)));
        addListener(SWT.MouseExit, event -> hover(-1));
        addListener(SWT.MouseUp, this::click);
        onKey(this::key);
        Actions.addMenu(this, menu -> menu.add(Actions.push(Messages.get("findings.copy"), null, this::copy)));
        show(List.of());
    }

    /** Does nothing unless the report itself has changed. */
    void load() {
        Session session = editor.session();
        int wanted = session.snapshot().epoch();
        if (wanted != epoch && !session.isLive()) {
            loader.load(queries -> queries.run(queries.of(View.FINDINGS).selection(Selection.ALL)), table -> {
                epoch = wanted;
                // Doubts stand in the banner above, with their remedy.
                show(table.stream().filter(row -> !row.text("kind").equals("untrusted")).toList());
            });
        }
    }

    private void show(List<Row> rows) {
        findings = rows;
        cursor = 0;
        hovered = -1;
        placement.exclude = rows.isEmpty();
        setVisible(!placement.exclude);
        getParent().layout(true);
        redraw();
    }

    public List<Row> findings() {
        return findings;
    }

    private int shownRows() {
        return isCollapsed ? Math.min(1, findings.size()) : findings.size();
    }

    public Rectangle boundsOf(int index) {
        return new Rectangle(TEXT_LEFT, PADDING + index * rowHeight, getClientArea().width - TEXT_LEFT - GAP,
                rowHeight);
    }

    /** -1 for none. */
    private int rowAt(Event event) {
        int index = Math.floorDiv(event.y - PADDING, rowHeight);
        return event.x >= TEXT_LEFT && index >= 0 && index < shownRows() ? index : -1;
    }

    private void hover(int index) {
        if (index != hovered) {
            hovered = index;
            showCursor(index < 0 ? SWT.CURSOR_ARROW : SWT.CURSOR_HAND);
            showTip(index < 0 ? "" : describe(findings.get(index)));
            redraw();
        }
    }

    private static String describe(Row finding) {
        return String.join("\n", Formats.cell(finding, "finding"), Formats.cell(finding, "evidence"),
                Formats.cell(finding, "advice"));
    }

    private void click(Event event) {
        if (event.button == 1 && rowAt(event) >= 0) {
            cursor = rowAt(event);
            follow(findings.get(cursor));
        } else if (event.button == 1 && event.x < TEXT_LEFT) {
            collapse(!isCollapsed);
        }
    }

    private boolean key(Event key) {
        if (findings.isEmpty() || (key.stateMask & SWT.MODIFIER_MASK) != 0) {
            return false;
        }
        switch (key.keyCode) {
            case SWT.ARROW_UP, SWT.ARROW_DOWN -> moveCursor(key.keyCode == SWT.ARROW_UP ? -1 : 1);
            case SWT.ARROW_LEFT, SWT.ARROW_RIGHT -> collapse(key.keyCode == SWT.ARROW_LEFT);
            case SWT.CR, SWT.KEYPAD_CR, ' ' -> follow(findings.get(cursor));
            default -> {
                return false;
            }
        }
        return true;
    }

    private void moveCursor(int step) {
        cursor = Math.max(0, Math.min(cursor + step, shownRows() - 1));
        redraw();
    }

    private void collapse(boolean value) {
        isCollapsed = value && findings.size() > 1;
        preferences.putBoolean(COLLAPSED, isCollapsed);
        show(findings);
    }

    private void follow(Row finding) {
        Selection selection = Selection.ALL.withSource(finding.hasValue("source") ? finding.text("source") : null);
        if (finding.hasValue("from")) {
            Span span = Span.ofSeconds(finding.real("from"), finding.real("to") - finding.real("from"));
            selection = selection.withRange(span.fromNs(), span.toNs());
        }
        if (finding.hasValue("tid")) {
            selection = selection.withThreads((int) finding.integer("tid"));
        }
        String view = finding.text("view").toUpperCase(Locale.ROOT).replace('-', '_');
        PaneKind pane = view.equals("SOURCE") ? PaneKind.CODE
                : Arrays.stream(PaneKind.values()).filter(kind -> kind.name().equals(view)).findFirst()
                        .orElse(PaneKind.FUNCTIONS);
        editor.session().select(selection);
        editor.navigate(pane, editor.session().functionOf(finding));
        if (pane == PaneKind.CODE) {
            editor.pane().revealLine(finding.text("file"), (int) finding.integer("line"));
        } else if (finding.hasValue("series")) {
            editor.pane().revealSeries(finding.text("series"));
        }
    }

    /** The workbench's Copy command finds this by its name. */
    public void copy() {
        copyText(findings.stream().map(FindingsBar::describe).collect(Collectors.joining("\n\n")));
    }

    @Override
    public String spoken() {
        return findings.isEmpty() ? "" : describe(findings.get(cursor));
    }

    @Override
    public Point computeSize(int widthHint, int heightHint, boolean changed) {
        return new Point(Math.max(1, widthHint), shownRows() * rowHeight + 2 * PADDING);
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        Drawing.fill(gc, palette.tint(palette.accent(), palette.isDark() ? 0.1 : 0.06), area);
        Drawing.fill(gc, palette.tint(palette.accent(), 0.25), new Rectangle(0, 0, area.width, 1));
        if (findings.size() > 1) {
            Drawing.chevron(gc, palette.muted(), 12, PADDING + rowHeight / 2, isCollapsed ? SWT.RIGHT : SWT.DOWN);
        }
        for (int index = 0; index < shownRows(); index++) {
            paintFinding(gc, palette, index);
        }
    }

    private void paintFinding(GC gc, Palette palette, int index) {
        Row finding = findings.get(index);
        Rectangle room = boundsOf(index);
        Color link = Palette.blend(palette.accent(), palette.text(), 0.3);
        Drawing.fillRounded(gc, palette.accent(), new Rectangle(TEXT_LEFT - 11, room.y + rowHeight / 2 - 2, 5, 5), 3);
        gc.setFont(JFaceResources.getDefaultFont());
        if (isCollapsed && findings.size() > 1) {
            room.width -= GAP + Drawing.text(gc, Messages.get("findings.more", findings.size() - 1), palette.muted(),
                    room, SWT.RIGHT);
        }
        int used = Drawing.text(gc, Formats.cell(finding, "finding"), link, room, SWT.LEFT);
        if (index == hovered || index == cursor && isFocusControl()) {
            Drawing.fill(gc, link, new Rectangle(room.x, room.y + rowHeight - 3, used, 1));
        }
        Drawing.text(gc, Formats.cell(finding, "evidence"), palette.muted(),
                new Rectangle(room.x + used + GAP, room.y, room.width - used - GAP, room.height), SWT.LEFT);
    }
}
