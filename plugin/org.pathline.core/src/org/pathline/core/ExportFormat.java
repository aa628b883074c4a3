package org.pathline.core;

/** In the order of enum pl_export_format. */
public enum ExportFormat {
    FOLDED, PPROF, PERFETTO, HTML, SVG
}
