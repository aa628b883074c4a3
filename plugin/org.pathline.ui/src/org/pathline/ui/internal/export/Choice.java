package org.pathline.ui.internal.export;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.ImageLoader;
import org.eclipse.swt.graphics.Point;
import org.pathline.core.Cancellation;
import org.pathline.core.ExportFormat;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Report;
import org.pathline.core.View;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.editor.CsvExport;
import org.pathline.ui.internal.panes.Pane;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.timeline.GcPen;
import org.pathline.ui.internal.timeline.Pen;

/**
 * One thing that can be exported. The supplier runs on the user interface's thread and takes what it needs from the
 * screen; what it gives runs in a job.
 */
public record Choice(String title, String purpose, String suffix, Supplier<Writing> writing) {
    /** Writes the file. */
    public interface Writing {
        void write(Path file, Cancellation cancellation) throws PathlineException, IOException;
    }

    public static Choice table(Pane.Export rows) {
        return new Choice(Messages.get("export.csv"), Messages.get("export.csv.purpose"), ".csv",
                () -> (file, cancellation) -> CsvExport.write(rows, file));
    }

    public static Choice png(Supplier<ImageData> picture) {
        return new Choice(Messages.get("export.png"), Messages.get("export.png.purpose"), ".png", () -> {
            ImageLoader loader = new ImageLoader();
            loader.data = new ImageData[]{picture.get()};
            return (file, cancellation) -> {
                try (OutputStream out = Files.newOutputStream(file)) {
                    loader.save(out, SWT.IMAGE_PNG);
                }
            };
        });
    }

    public static Choice svg(Supplier<Writing> writing) {
        return new Choice(Messages.get("export.svg"), Messages.get("export.svg.purpose"), ".svg", writing);
    }

    /** The picture of a query, which is made on the user interface's thread. */
    public static Choice svg(Session session, Function<Queries, Query> query) {
        return svg(() -> writing(session, query, ExportFormat.SVG));
    }

    /** SVG and PNG of what draws with a pen. */
    public static List<Choice> ofDrawing(Point size, Consumer<Pen> drawing) {
        return List.of(svg(() -> {
            SvgPen pen = new SvgPen(size);
            drawing.accept(pen);
            return (file, cancellation) -> Files.writeString(file, pen.document());
        }), png(() -> Drawing.capture(size, gc -> {
            try (GcPen pen = new GcPen(gc)) {
                drawing.accept(pen);
            }
        })));
    }

    /** What every pane of a report offers. */
    public static List<Choice> ofReport(Session session) {
        Function<ExportFormat, Supplier<Writing>> in =
                format -> () -> writing(session, queries -> queries.of(View.SUMMARY), format);
        return List.of(
                new Choice(Messages.get("export.html"), Messages.get("export.html.purpose"), ".html",
                        in.apply(ExportFormat.HTML)),
                new Choice(Messages.get("export.perfetto"), Messages.get("export.perfetto.purpose"), ".pftrace",
                        in.apply(ExportFormat.PERFETTO)),
                new Choice(Messages.get("export.pprof"), Messages.get("export.pprof.purpose"), ".pb.gz",
                        in.apply(ExportFormat.PPROF)),
                new Choice(Messages.get("export.folded"), Messages.get("export.folded.purpose"), ".folded",
                        in.apply(ExportFormat.FOLDED)));
    }

    /** With a report of its own, so that neither closing the editor nor a live capture cuts it short. */
    private static Writing writing(Session session, Function<Queries, Query> maker, ExportFormat format) {
        Query query = maker.apply(session.snapshot());
        return (file, cancellation) -> {
            try (Report report = new Report(session.path())) {
                report.export(query, format, file, cancellation);
            }
        };
    }
}
