package org.pathline.ui.internal.data;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.AnalysisRequest;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.core.View;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Stored;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;

/** Shows what a report's images lack, and analyses its recording again with more of them, into a new report. */
public final class AnalyzeDialog extends FormDialog {
    private static final String SECTION = "analysis";

    private final Path recording;
    private final Path earlierReport;
    private final IDialogSettings saved = Stored.settings(SECTION);
    private ImageList added;
    private Text sysroot;
    private Text kallsyms;
    private Text name;

    private AnalyzeDialog(Shell parent, Path recording, Path earlierReport) {
        super(parent, Messages.get("analyze.title"), Messages.get("analyze.message"));
        this.recording = recording;
        this.earlierReport = earlierReport;
    }

    /** A capture that has been renamed or imported is found beside its report. */
    public static void open(Shell parent, Path recording, Path earlierReport) {
        Jobs.start(Messages.get("data.listing"), () -> {
            try {
                Path found = Catalog.captureOf(earlierReport).orElse(recording);
                if (Files.exists(found)) {
                    Activator.later(
                            () -> new AnalyzeDialog(parent.isDisposed() ? null : parent, found, earlierReport).open());
                } else {
                    Errors.show(Messages.get("analyze.title"), Messages.get("analyze.gone", recording),
                            Messages.get("analyze.gone.remedy"));
                }
            } catch (PathlineException e) {
                Errors.show(Messages.get("analyze.title"), e);
            }
        });
    }

    @Override
    protected void createForm(Composite form) {
        createImageTable(form);
        topLabel(form, Messages.get("analyze.images"));
        added = new ImageList(form, this::check);
        added.show(List.of(Objects.requireNonNullElse(saved.getArray("images"), new String[0])));
        sysroot = pathField(form, Messages.get("analyze.sysroot"), Objects.requireNonNullElse(saved.get("sysroot"), ""),
                true);
        kallsyms = pathField(form, Messages.get("analyze.kallsyms"), "", false);
        kallsyms.setMessage(Messages.get("analyze.kallsyms.hint"));
        name = field(form, Messages.get("analyze.name"), Catalog.stem(Catalog.freeReport(Captures.folder(), recording)),
                "");
    }

    private void createImageTable(Composite form) {
        Composite frame = new Composite(form, SWT.BORDER);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(frame);
        GridDataFactory.fillDefaults().span(3, 1).grab(true, true).hint(820, 280).applyTo(frame);
        Grid images = new Grid(frame, "images", List.of(Columns.image().painter(cell -> {
            if (cell.row().integer("affected") > 0) {
                cell.icon(Icon.WARNING);
            }
            cell.text(cell.palette().text());
        }).tip(row -> Formats.cell(row, "path")),
                Columns.share("samples", Messages.get("column.samples"), Palette::hot),
                Columns.count("affected", Messages.get("analyze.affected")).help(Messages.get("analyze.affected.help")),
                new Column("status", Messages.get("analyze.status"), 10),
                flag("has_symbols", Messages.get("analyze.symbols")),
                flag("has_lines", Messages.get("analyze.lines")),
                flag("has_frame_tables", Messages.get("analyze.frameTables"))));
        new Label(frame, SWT.SEPARATOR | SWT.HORIZONTAL).setLayoutData(new GridData(GridData.FILL_HORIZONTAL));
        Text details = new Text(frame, SWT.MULTI | SWT.READ_ONLY | SWT.WRAP | SWT.V_SCROLL);
        GridDataFactory.fillDefaults().hint(1, 84).applyTo(details);
        images.onSelect(row -> details.setText(Stream.of(Errors.sentence(row.text("remedy")),
                row.hasValue("file")
                        ? Messages.get("analyze.used", Formats.join(row.text("file"), row.text("debug_file")))
                        : "",
                row.hasValue("searched") ? Messages.get("analyze.searched", row.text("searched"))
                        : "")
                .filter(text -> !text.isEmpty()).collect(Collectors.joining("\n"))));

        Session session = new Session(earlierReport);
        Loader loader = session.loader(images, images::showError);
        session.listeners().add(() -> loader.load(queries -> queries.run(View.IMAGES), table -> {
            images.show(table, Messages.get("pane.noSamples"));
            images.choose(0);
        }));
        session.open(images::showError);
        images.addListener(SWT.Dispose, event -> session.close());
    }

    private static Column flag(String column, String title) {
        return new Column(column, title, 5).painter(
                cell -> cell.text(cell.row().flag(column) ? cell.palette().text() : cell.palette().hot()));
    }

    @Override
    protected void createButtonsForButtonBar(Composite parent) {
        super.createButtonsForButtonBar(parent);
        getButton(IDialogConstants.OK_ID).setText(Messages.get("analyze.start"));
    }

    private Path output() {
        return Captures.folder().resolve(name.getText().strip() + Catalog.REPORT_SUFFIX);
    }

    @Override
    protected String problem() {
        if (name.getText().isBlank() || name.getText().contains("/")) {
            return Messages.get("analyze.badName");
        }
        if (Files.exists(output())) {
            return Messages.get("analyze.nameTaken");
        }
        if (!sysroot.getText().isBlank() && !new File(sysroot.getText().strip()).isDirectory()) {
            return Messages.get("analyze.noSysroot");
        }
        return kallsyms.getText().isBlank() || new File(kallsyms.getText().strip()).isFile() ? null
                : Messages.get("analyze.noKallsyms");
    }

    @Override
    protected void okPressed() {
        String[] images = added.paths().toArray(String[]::new);
        saved.put("images", images);
        saved.put("sysroot", sysroot.getText().strip());
        new AnalysisJob(
                new AnalysisRequest(recording, output()).images(images).sysroot(sysroot.getText().strip())
                        .kallsyms(kallsyms.getText().strip()))
                .start();
        super.okPressed();
    }
}
