package org.pathline.core;

/** How to sort a table. */
public record Order(String column, boolean descending) {
}
