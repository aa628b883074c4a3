package org.pathline.ui.internal;

import java.util.Locale;

import org.eclipse.jface.resource.ImageDescriptor;
import org.eclipse.jface.resource.ImageRegistry;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.jface.resource.ResourceLocator;
import org.eclipse.swt.graphics.Image;

/** The pictures in icons/, each of which has a twin for 200% scale. */
public enum Icon {
    ANALYZE, BACK, BOTTOM_UP, CALL_GRAPH, CALL_PATHS, CAPTURE, CODE, COLLAPSE, COMMAND, COMPARE, SHARE, COUNTERS,
    DISCARD, DISCOVER,
    IMPORT,
    TARGET, DELETE, DISASSEMBLY, EXPORT, FEWER, FIT,
    LOG, LOG_IMAGE, LOG_MARKER, SPAN_ALL, SPAN_ONE, SPAN_SLOW,
    FLAME_GRAPH, FOCUS, FOLD, FOLDER, FORWARD, FUNCTIONS, HOTTEST, MEMORY, MERGE, MORE, NEXT, OPTIONS, PREVIOUS,
    PROCESS,
    REFRESH, REPORT, SOURCE, STACK, START, STOP, THREAD, WARNING, ZOOM_IN, ZOOM_OUT,
    ADD_CHART, CALIPERS, TIMELINE;

    private ImageDescriptor descriptor;

    public ImageDescriptor descriptor() {
        if (descriptor == null) {
            String path = "icons/" + name().toLowerCase(Locale.ROOT) + ".png";
            descriptor = ResourceLocator.imageDescriptorFromBundle(Icon.class, path).orElseThrow();
        }
        return descriptor;
    }

    /** Shared, and disposed with the display. */
    public Image image() {
        String key = Activator.ID + "." + name();
        ImageRegistry registry = JFaceResources.getImageRegistry();
        if (registry.getDescriptor(key) == null) {
            registry.put(key, descriptor());
        }
        return registry.get(key);
    }
}
