package org.pathline.ui.internal.report;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

import org.eclipse.core.runtime.ListenerList;
import org.eclipse.core.runtime.jobs.ISchedulingRule;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Widget;
import org.pathline.core.Cancellation;
import org.pathline.core.PathlineException;
import org.pathline.core.Report;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.source.SourceRules;

/** An open report, and what all its panes share: the selection, and whether inlined functions are folded. */
public final class Session {
    private final Path path;
    private final ListenerList<Runnable> listeners = new ListenerList<>();
    private final Runnable onRulesChanged = this::changed;
    private final Set<Loader> busy = new HashSet<>();
    private Report report;
    private Selection selection = Selection.ALL;
    private boolean foldsInlined;
    private boolean weighsTime = true;
    private int epoch;
    private boolean isClosed;
    private boolean isLive;
    private boolean isOpening;
    private Runnable nextOpening;

    public Session(Path path) {
        this.path = path;
    }

    public Path path() {
        return path;
    }

    /** Opens the report in a job, or opens it again after it has grown. The listeners hear of success. */
    public void open(Consumer<PathlineException> onError) {
        SourceRules.listeners().add(onRulesChanged);
        nextOpening = () -> {
            try {
                Report opened = new Report(path);
                Activator.later(() -> {
                    isOpening = false;
                    adopt(opened);
                    openWhenFree();
                });
            } catch (PathlineException e) {
                Activator.later(() -> {
                    isOpening = false;
                    // A live report is absent for a moment when its analysis starts again.
                    if (!isClosed && !isLive) {
                        onError.accept(e);
                    }
                    openWhenFree();
                });
            }
        };
        openWhenFree();
    }

    /** A new report voids the queries under way, so a live one waits for them: else none might ever finish. */
    private void openWhenFree() {
        if (nextOpening != null && !isOpening && !isClosed && (!isLive || busy.isEmpty())) {
            isOpening = true;
            inJob(nextOpening);
            nextOpening = null;
        }
    }

    void setBusy(Loader loader, boolean isBusy) {
        if (isBusy) {
            busy.add(loader);
        } else if (busy.remove(loader)) {
            openWhenFree();
        }
    }

    /** Whether the report's capture is still under way. */
    public boolean isLive() {
        return isLive;
    }

    public void setLive(boolean value) {
        isLive = value;
    }

    private void adopt(Report opened) {
        Report spare = isClosed ? opened : report;
        if (spare != null) {
            inJob(spare::close);
        }
        if (!isClosed) {
            report = opened;
            epoch++;
            changed();
        }
    }

    /** Cancels the queries under way. No result arrives after this. */
    public void close() {
        isClosed = true;
        listeners.clear();
        SourceRules.listeners().remove(onRulesChanged);
        if (report != null) {
            inJob(report::close);
        }
    }

    private void inJob(Runnable work) {
        Job job = Jobs.create(Messages.get("job.query"), work);
        // Opening twice must adopt the later state last.
        job.setRule(new Turn(this));
        job.schedule();
    }

    /** Makes the jobs of one session run in the order of their scheduling. */
    private record Turn(Session session) implements ISchedulingRule {
        @Override
        public boolean contains(ISchedulingRule rule) {
            return equals(rule);
        }

        @Override
        public boolean isConflicting(ISchedulingRule rule) {
            return equals(rule);
        }
    }

    public boolean isOpen() {
        return report != null && !isClosed;
    }

    /** They hear, on the user interface's thread, that every figure may have changed. */
    public ListenerList<Runnable> listeners() {
        return listeners;
    }

    public Selection selection() {
        return selection;
    }

    public void select(Selection value) {
        selection = value;
        changed();
    }

    /** Whether the data source's weights are nanoseconds. Otherwise they are events. */
    public boolean weighsTime() {
        return weighsTime;
    }

    public void setWeighsTime(boolean value) {
        weighsTime = value;
    }

    public void foldInlined(boolean value) {
        foldsInlined = value;
        epoch++;
        changed();
    }

    /** The function that a row of a current table is about, or null. */
    public FunctionRef functionOf(Row row) {
        int id = row.has("function_id") ? (int) row.integer("function_id") : 0;
        return id <= 0 ? null : function(id, row.text("function"), row.has("image") ? row.text("image") : "");
    }

    public FunctionRef function(int id, String name, String image) {
        return new FunctionRef(id, name, image, epoch);
    }

    /** Tests the rows of current tables. Nothing matches null. */
    public Predicate<Row> rowsOf(FunctionRef function) {
        return row -> function != null && function.matches(row, epoch);
    }

    /** Its requests end when the owner is disposed. */
    public Loader loader(Widget owner, Consumer<PathlineException> onError) {
        Loader loader = loader(onError);
        owner.addListener(SWT.Dispose, event -> loader.cancel());
        return loader;
    }

    public Loader loader(Consumer<PathlineException> onError) {
        return new Loader(this, onError);
    }

    /** The state now, for work that no later change supersedes. */
    public Queries snapshot() {
        return queries(new Cancellation());
    }

    Queries queries(Cancellation cancellation) {
        return new Queries(report, selection, foldsInlined, epoch, SourceRules.effective(path), cancellation);
    }

    boolean isCurrent(Queries queries) {
        return !isClosed && queries.epoch() == epoch && queries.selection() == selection;
    }

    private void changed() {
        if (isOpen()) {
            listeners.forEach(Runnable::run);
        }
    }
}
