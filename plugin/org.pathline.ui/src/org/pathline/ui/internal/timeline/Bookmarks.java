package org.pathline.ui.internal.timeline;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Text;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** Adding, changing and visiting the user's bookmarks. */
record Bookmarks(Timeline timeline, Control owner) {
    private static final int FIRST_HUE = 2;

    private List<Layout.Bookmark> all() {
        return timeline.layout().bookmarks;
    }

    Optional<Layout.Bookmark> atMarker() {
        Span marker = timeline.marker();
        return all().stream().filter(each -> marker != null && marker.contains(each.timeNs())).findFirst();
    }

    void add(long timeNs) {
        edit(new Layout.Bookmark(timeNs, Messages.get("bookmark.numbered", all().size() + 1), FIRST_HUE));
    }

    void edit(Layout.Bookmark bookmark) {
        new Editor(this, bookmark).open();
    }

    void remove(Layout.Bookmark bookmark) {
        all().remove(bookmark);
        timeline.save();
    }

    /** Puts the marker on the next or the previous one, among them those of the report. */
    void visit(boolean isForward) {
        Span here = timeline.marker();
        java.util.stream.LongStream times = java.util.stream.LongStream.concat(
                all().stream().mapToLong(Layout.Bookmark::timeNs),
                timeline.items(Track.Kind.BOOKMARKS).stream().mapToLong(item -> item.span().fromNs()))
                .filter(timeNs -> here == null || (isForward ? timeNs >= here.toNs() : timeNs < here.fromNs()));
        (isForward ? times.min() : times.max()).ifPresent(timeNs -> {
            timeline.setMarker(timeline.axis().cellAt(timeNs));
            timeline.axis().reveal(timeline.marker());
        });
    }

    void fillMenu(IMenuManager menu, Layout.Bookmark bookmark) {
        menu.add(Actions.push(Messages.get("bookmark.edit"), null, () -> edit(bookmark)));
        menu.add(Actions.push(Messages.get("bookmark.delete"), Icon.DELETE, () -> remove(bookmark)));
    }

    /** Asks for a bookmark's title and colour. */
    private static final class Editor extends FormDialog {
        private final Bookmarks bookmarks;
        private final Layout.Bookmark bookmark;
        private Text title;
        private Combo hue;

        Editor(Bookmarks bookmarks, Layout.Bookmark bookmark) {
            super(bookmarks.owner().getShell(), Messages.get("bookmark.title"),
                    Messages.get("bookmark.message", Units.seconds(bookmark.timeNs())));
            this.bookmarks = bookmarks;
            this.bookmark = bookmark;
        }

        @Override
        protected void createForm(Composite form) {
            String[] hues = Messages.get("bookmark.hues").split(", ");
            title = field(form, Messages.get("bookmark.name"), bookmark.title(), "");
            title.selectAll();
            hue = choice(form, Messages.get("bookmark.hue"), bookmark.hue() % hues.length, hues);
        }

        @Override
        protected String problem() {
            return title.getText().isBlank() ? Messages.get("bookmark.noName") : null;
        }

        @Override
        protected void okPressed() {
            bookmarks.all().remove(bookmark);
            bookmarks.all()
                    .add(new Layout.Bookmark(bookmark.timeNs(), title.getText().strip(), hue.getSelectionIndex()));
            bookmarks.all().sort(Comparator.comparingLong(Layout.Bookmark::timeNs));
            bookmarks.timeline().save();
            super.okPressed();
        }
    }
}
