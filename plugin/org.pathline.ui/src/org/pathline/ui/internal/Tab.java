package org.pathline.ui.internal;

/** What a strip of tabs shows of a page. */
public interface Tab {
    String title();

    Icon icon();
}
