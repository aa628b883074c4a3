package org.pathline.ui.internal;

/** A page, as a strip of tabs knows it. */
public interface Tab {
    /** What its tab shows. */
    record Face(String title, Icon icon) {
    }

    Face face();

    default String title() {
        return face().title();
    }

    default Icon icon() {
        return face().icon();
    }
}
