package org.pathline.debug.internal.launch;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.stream.Collectors;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.sourcelookup.ISourceLookupDirector;
import org.eclipse.debug.core.sourcelookup.containers.LocalFileStorage;
import org.pathline.core.Cancellation;
import org.pathline.core.Selection;
import org.pathline.core.SourceRule;
import org.pathline.core.View;
import org.pathline.debug.internal.Reflection;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.ActiveReport;
import org.pathline.ui.internal.source.SourceRules;

/** Asks the source lookup of the active report's launch where that report's files are. */
public final class LaunchSources {
    /** For each open report, the files that were asked about. */
    private static final Map<Session, Set<String>> ASKED = new WeakHashMap<>();
    private static Loader loader;

    private LaunchSources() {
    }

    /** Call on the user interface's thread, when the active report has changed or grown. */
    public static void follow() {
        Optional<Session> active = ActiveReport.get();
        Optional<ILaunchConfiguration> origin = active.flatMap(session -> Origins.of(session.path()));
        if (loader != null) {
            loader.cancel();
            loader = null;
        }
        if (origin.isEmpty()) {
            return;
        }
        Session session = active.get();
        Set<String> asked = ASKED.getOrDefault(session, Set.of());
        loader = session.loader(error -> {});
        loader.load(queries -> {
            Set<String> files = queries.run(queries.of(View.FILES).selection(Selection.ALL)).stream()
                    .map(row -> row.text("file")).collect(Collectors.toCollection(TreeSet::new));
            return asked.containsAll(files) ? null
                    : Map.entry(files, lookUp(origin.get(), files, queries.cancellation()));
        }, answer -> {
            if (answer != null) {
                ASKED.put(session, answer.getKey());
                SourceRules.setLaunchRules(session.path(), answer.getValue());
            }
        });
    }

    /** With a director of its own, so that the debugger's is left alone, and need not exist any more. */
    private static List<SourceRule> lookUp(ILaunchConfiguration origin, Set<String> files, Cancellation cancellation) {
        List<SourceRule> rules = new ArrayList<>();
        try {
            String id = origin.getAttribute(ILaunchConfiguration.ATTR_SOURCE_LOCATOR_ID,
                    origin.getType().getSourceLocatorId());
            if (id == null || !(DebugPlugin.getDefault().getLaunchManager()
                    .newSourceLocator(id) instanceof ISourceLookupDirector director)) {
                return rules;
            }
            try {
                initialize(director, origin);
                for (Iterator<String> rest = files.iterator(); rest.hasNext() && !cancellation.isRequested();) {
                    String file = rest.next();
                    Arrays.stream(director.findSourceElements(file)).findFirst().flatMap(LaunchSources::pathOf)
                            .filter(found -> !found.equals(file))
                            .ifPresent(found -> rules.add(new SourceRule(file, found)));
                }
            } finally {
                director.dispose();
            }
        } catch (CoreException failed) {
            // The other places are still searched.
        }
        return rules;
    }

    private static void initialize(ISourceLookupDirector director, ILaunchConfiguration origin) throws CoreException {
        String memento = origin.getAttribute(ILaunchConfiguration.ATTR_SOURCE_LOCATOR_MEMENTO, "");
        if (memento.isEmpty()) {
            director.initializeDefaults(origin);
        } else {
            director.initializeFromMemento(memento, origin);
        }
    }

    /** The file behind what a source lookup has found. */
    public static Optional<String> pathOf(Object element) {
        return (element instanceof LocalFileStorage storage ? Optional.of(storage.getFile())
                // A workspace's file has this method, and so has CDT's stand-in for one outside.
                : Reflection.get(element, "getLocation", IPath.class).map(IPath::toFile)).filter(File::isFile)
                .map(File::getPath);
    }
}
