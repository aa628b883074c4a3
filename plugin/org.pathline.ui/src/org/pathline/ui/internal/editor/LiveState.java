package org.pathline.ui.internal.editor;

/** How far a capture that is under way has come, and the two ways to end it. */
public record LiveState(long elapsedNs, long bytes, long samples, long lost, Runnable stop, Runnable discard) {
}
