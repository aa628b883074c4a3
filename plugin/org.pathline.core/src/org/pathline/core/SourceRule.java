package org.pathline.core;

/** Where source files are now: {@code from} has become {@code to}. Without {@code from}, a folder to look in. */
public record SourceRule(String from, String to) {
}
