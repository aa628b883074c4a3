package org.pathline.ui.internal.compare;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.pathline.core.AnalysisRequest;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.core.Task;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.TaskJob;

/** Opens comparisons. A path is a report, or a recording that is analysed first. */
public final class Comparisons {
    private Comparisons() {
    }

    public static void open(List<Path> before, List<Path> after) {
        if (recordingsIn(before, after).isEmpty()) {
            show(new ComparisonInput(before, after));
        } else {
            new Preparation(before, after).start();
        }
    }

    private static List<Path> recordingsIn(List<Path> before, List<Path> after) {
        return Stream.concat(before.stream(), after.stream()).filter(run -> !Catalog.isReport(run)).distinct().toList();
    }

    /** Asks which runs belong on which side. */
    public static void choose(Shell shell, List<Path> oldestFirst) {
        new SidesDialog(shell, oldestFirst).open();
    }

    private static void show(ComparisonInput input) {
        IWorkbench workbench = PlatformUI.getWorkbench();
        IWorkbenchWindow window = workbench.getActiveWorkbenchWindow();
        try {
            (window == null ? workbench.getWorkbenchWindows()[0] : window).getActivePage().openEditor(input,
                    CompareEditor.ID);
        } catch (PartInitException e) {
            Errors.show(Messages.get("compare.failed"), e.getMessage(), "");
        }
    }

    /** Analyses the runs that have no report yet. */
    private static final class Preparation extends TaskJob {
        private final List<Path> before;
        private final List<Path> after;

        Preparation(List<Path> before, List<Path> after) {
            super(Messages.get("compare.job"), Messages.get("compare.failed"), recordingsIn(before, after).size());
            this.before = before;
            this.after = after;
        }

        @Override
        protected void work(IProgressMonitor monitor) throws PathlineException {
            Map<Path, Path> reports = new HashMap<>();
            for (Path run : recordingsIn(before, after)) {
                reports.put(run, Catalog.freeReport(Captures.folder(), run));
                follow(Task.start(new AnalysisRequest(run, reports.get(run))), monitor);
            }
            UnaryOperator<List<Path>> reportsOf =
                    side -> side.stream().map(run -> reports.getOrDefault(run, run)).toList();
            Activator.later(() -> show(new ComparisonInput(reportsOf.apply(before), reportsOf.apply(after))));
        }
    }
}
