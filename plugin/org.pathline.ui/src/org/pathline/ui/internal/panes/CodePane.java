package org.pathline.ui.internal.panes;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.source.Hotspot;
import org.pathline.ui.internal.source.SourceRules;
import org.pathline.ui.internal.source.SourceRulesDialog;

/** A function's source above its disassembly. Selecting in one marks the matching rows of the other. */
final class CodePane extends Pane {
    private static final int[] EVEN = {52, 48};
    private static final int[] MOSTLY_DISASSEMBLY = {16, 84};

    private final Notice notice = new Notice(this);
    private final SashForm rows;
    private final Caption sourceCaption;
    private final Caption codeCaption;
    private final Grid source;
    private final Grid code;
    private final Loader sourceLoader;
    private final Loader codeLoader;
    private final Loader functionLoader;
    /** The file in the upper grid, and the line that both grids mark. */
    private String file = "";
    private int line;
    private boolean hasLines = true;
    /** The line to show in place of the function's hottest, until it has been loaded. */
    private Hotspot wantedLine;

    private record Subject(Row function, String skid) {
    }

    /** Without the text, there are only the sampled lines, and no syntax. */
    private record Listing(Table lines, Syntax syntax, boolean isNewer, String whenEmpty) {
    }

    CodePane(Composite parent, PaneSite site) {
        super(parent, site);
        rows = split(this, SWT.VERTICAL);
        sourceCaption = section(rows);
        source = grid(sourceCaption.getParent(), "source");
        source.showAsCode();
        source.onSelect(this::lineSelected);
        sourceLoader = loader(source);
        functionLoader = loader(source);
        codeCaption = section(rows);
        code = grid(codeCaption.getParent(), "instructions");
        code.showAsCode();
        code.onSelect(this::instructionSelected);
        code.onActivate(this::follow);
        codeLoader = loader(code);
        rows.setWeights(EVEN);

        site.bind("nextHotLine", addTool(Actions.push(Messages.get("code.next"), Icon.NEXT, () -> stepHot(1))));
        site.bind("previousHotLine",
                addTool(Actions.push(Messages.get("code.previous"), Icon.PREVIOUS, () -> stepHot(-1))));
        addTool(Actions.toggle(Messages.get("code.showDisassembly"), Icon.DISASSEMBLY,
                isOn -> rows.setMaximizedControl(isOn ? null : source.getParent()))).setChecked(true);
        addTool(Actions.push(Messages.get("code.locations"), Icon.FOLDER,
                () -> new SourceRulesDialog(getShell()).open()));
    }

    @Override
    protected void load() {
        FunctionRef wanted = function();
        sourceLoader.cancel();
        codeLoader.cancel();
        functionLoader.load(queries -> {
            Optional<Row> row = wanted == null ? Optional.empty() : queries.find(wanted);
            if (row.isEmpty()) {
                row = queries.run(View.FUNCTIONS).stream().findFirst();
            }
            return new Subject(row.orElse(null), queries.run(View.SUMMARY).find(each -> each.flag("is_selected"))
                    .map(each -> each.text("skid")).orElse(""));
        }, this::showSubject);
    }

    private void showSubject(Subject subject) {
        Row row = subject.function();
        notice.clear();
        if (row == null) {
            List.of(sourceCaption, codeCaption).forEach(caption -> caption.show("", ""));
            List.of(source, code).forEach(grid -> grid.show(List.of(), Messages.get("pane.noSamples")));
            return;
        }
        setFunction(session().functionOf(row));
        if (hasLines != row.hasValue("hot_file")) {
            hasLines = !hasLines;
            rows.setWeights(hasLines ? EVEN : MOSTLY_DISASSEMBLY);
        }
        codeCaption.show(Messages.get("code.disassembly"), Errors.sentence(subject.skid()));
        codeCaption.setToolTipText(Errors.sentence(subject.skid()));
        if (wantedLine == null) {
            showLine(row.text("hot_file"), (int) row.integer("hot_line"));
        } else {
            showLine(wantedLine.file(), wantedLine.line());
            wantedLine = null;
        }
        loadCode();
    }

    private void loadCode() {
        int id = function().id();
        codeLoader.load(
                queries -> queries.run(queries.of(View.INSTRUCTIONS).function(id).flag(Query.Flag.ALL_SOURCES, true)),
                table -> {
                    code.setColumns(CodeColumns.instructions(table, code::selected));
                    code.show(table, "");
                    code.scrollTo(0);
                    revealCode();
                });
    }

    /** Loads a file into the upper grid. */
    private void showLine(String newFile, int newLine) {
        file = newFile;
        line = newLine;
        FunctionRef of = function();
        sourceLoader.load(queries -> list(queries, newFile, of), listing -> {
            sourceCaption.show(of.name(), Formats.join(newFile, of.image()));
            source.setColumns(
                    listing.lines().isEmpty() ? List.of() : CodeColumns.source(listing.lines(), listing.syntax()));
            source.show(listing.lines(), listing.whenEmpty());
            selectLine();
            if (listing.isNewer()) {
                notice.show(Messages.get("code.newer", Formats.fileName(newFile)), "", null);
            } else if (listing.syntax() == null && !newFile.isEmpty()) {
                notice.show(Messages.get("code.moved", Formats.fileName(newFile)), Messages.get("code.locate"),
                        () -> SourceRules.locate(getShell(), newFile));
            } else {
                notice.clear();
            }
        });
    }

    private static Listing list(Queries queries, String path, FunctionRef function) throws PathlineException {
        Optional<Row> file = path.isEmpty() ? Optional.empty()
                : queries.run(queries.of(View.FILES).file(path)).stream().findFirst();
        if (file.isEmpty()) {
            return new Listing(Table.EMPTY, null, false,
                    Messages.get("code.noLines", function.image()));
        }
        if (!file.get().flag("is_kept") && !file.get().hasValue("found")) {
            return new Listing(queries.run(queries.of(View.FILE_LINES).file(path).flag(Query.Flag.ALL_SOURCES, true)),
                    null, false,
                    Messages.get("code.noSamples"));
        }
        Table lines = queries.run(
                queries.of(View.SOURCE).file(path).function(queries.idOf(function)).flag(Query.Flag.ALL_SOURCES, true));
        return new Listing(lines, new Syntax(lines), file.get().flag("is_newer"), "");
    }

    private void selectLine() {
        source.select(source.indexOf(row -> row.integer("line") == line));
        mark();
    }

    private void lineSelected(Row row) {
        line = (int) row.integer("line");
        code.select(-1);
        // A line of another function in the same file brings that function's code.
        int id = (int) row.integer("function_id");
        if (id > 0 && code.indexOf(this::isOnLine) < 0) {
            setFunction(session().function(id, row.text("function"), function().image()));
            sourceCaption.show(function().name(), Formats.join(file, function().image()));
            loadCode();
        }
        revealCode();
    }

    private void revealCode() {
        mark();
        code.rows().stream().filter(this::isOnLine).max(Comparator.comparingLong(row -> row.integer("total")))
                .or(() -> source.rows().isEmpty()
                        ? code.rows().stream().max(Comparator.comparingLong(row -> row.integer("self")))
                        : Optional.empty())
                .ifPresent(row -> code.reveal(row.index()));
    }

    private void instructionSelected(Row row) {
        if (row.hasValue("file") && !row.text("file").equals(file)) {
            showLine(row.text("file"), (int) row.integer("line"));
            mark();
        } else {
            line = (int) row.integer("line");
            selectLine();
        }
    }

    private boolean isOnLine(Row instruction) {
        return line > 0 && instruction.integer("line") == line && instruction.text("file").equals(file);
    }

    private void mark() {
        source.mark(row -> false, this::isFound);
        code.mark(this::isOnLine, this::isFound);
    }

    private void follow(Row instruction) {
        if (instruction.hasValue("target_row")) {
            code.choose((int) instruction.integer("target_row"));
        } else if (instruction.integer("target_id") > 0) {
            site().navigate(PaneKind.CODE,
                    session().function((int) instruction.integer("target_id"), instruction.text("target_name"), ""));
        } else {
            openSource();
        }
    }

    private Grid activeGrid() {
        return code.isFocusControl() || source.rows().isEmpty() ? code : source;
    }

    /** Goes to the next colder or hotter row, and round again at the end. */
    private void stepHot(int direction) {
        Grid grid = activeGrid();
        List<Row> ranked = grid.rows().stream().filter(row -> row.hasValue("rank"))
                .sorted(Comparator.comparingLong(row -> row.integer("rank"))).toList();
        if (isVisible() && !ranked.isEmpty()) {
            int position = grid.selected().map(ranked::indexOf).orElse(-1);
            grid.choose(ranked.get(position < 0 ? 0 : Math.floorMod(position + direction, ranked.size())).index());
        }
    }

    private boolean isFound(Row row) {
        return !filter().isEmpty() && Stream.of("text", "mnemonic", "operands", "target_name").filter(row::has)
                .anyMatch(column -> contains(row.text(column), filter()));
    }

    @Override
    protected void refilter() {
        mark();
        findFrom(0);
    }

    @Override
    public void acceptFilter() {
        findFrom(1);
    }

    private void findFrom(int step) {
        Grid grid = source.indexOf(this::isFound) >= 0 ? source : code;
        int start = grid.selected().map(Row::index).orElse(0) + step;
        int next = grid.indexOf(row -> row.index() >= start && isFound(row));
        int index = next >= 0 ? next : grid.indexOf(this::isFound);
        if (index >= 0) {
            grid.choose(index);
        }
    }

    @Override
    public String filterHint() {
        return Messages.get("code.find");
    }

    @Override
    public Hotspot hotspot() {
        return function() == null ? null
                : new Hotspot(session(), line > 0 ? function() : null, line > 0 ? file : "", line);
    }

    @Override
    public void revealLine(String newFile, int newLine) {
        wantedLine = new Hotspot(session(), function(), newFile, newLine);
        load();
    }

    @Override
    public void openSource() {
        String path = file;
        if (!path.isEmpty()) {
            site().sources().open(path, line, () -> SourceRules.locate(getShell(), path));
        }
    }
}
