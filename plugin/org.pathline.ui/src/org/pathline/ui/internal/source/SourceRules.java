package org.pathline.ui.internal.source;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.core.runtime.ListenerList;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.SourceRule;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Stored;

/** Where to look for source files that are not where they were compiled. The rules last with the workspace. */
public final class SourceRules {
    private static final ListenerList<Runnable> LISTENERS = new ListenerList<>();
    private static final String SECTION = "sources";
    /** Finds a file where it was compiled. */
    private static final SourceRule IN_PLACE = new SourceRule("/", "/");
    private static final Map<Path, List<SourceRule>> LAUNCH_RULES = new HashMap<>();

    private SourceRules() {
    }

    public static ListenerList<Runnable> listeners() {
        return LISTENERS;
    }

    /** The user's own, newest first. */
    public static List<SourceRule> saved() {
        String[] from = Stored.settings(SECTION).getArray("from");
        String[] to = Stored.settings(SECTION).getArray("to");
        int count = from == null || to == null ? 0 : Math.min(from.length, to.length);
        return IntStream.range(0, count).mapToObj(index -> new SourceRule(from[index], to[index])).toList();
    }

    public static void save(List<SourceRule> rules) {
        Stored.settings(SECTION).put("from", rules.stream().map(SourceRule::from).toArray(String[]::new));
        Stored.settings(SECTION).put("to", rules.stream().map(SourceRule::to).toArray(String[]::new));
        LISTENERS.forEach(Runnable::run);
    }

    /** Says what the source lookup of the launch that made a report has found. */
    public static void setLaunchRules(Path report, List<SourceRule> rules) {
        if (!rules.equals(Objects.requireNonNullElse(LAUNCH_RULES.put(report, rules), List.of()))) {
            LISTENERS.forEach(Runnable::run);
        }
    }

    /** Those of the report's launch, the user's, the place of compilation, and then the workspace's projects. */
    public static List<SourceRule> effective(Path report) {
        List<SourceRule> rules = new ArrayList<>(LAUNCH_RULES.getOrDefault(report, List.of()));
        saved().forEach(rule -> rules.add(rule.from().isEmpty() ? new SourceRule(null, rule.to()) : rule));
        rules.add(IN_PLACE);
        projectFolders().forEach(folder -> rules.add(new SourceRule(null, folder)));
        return rules;
    }

    /** Those of the open projects, and what is linked at their tops. */
    public static List<String> projectFolders() {
        List<IResource> folders = new ArrayList<>();
        for (IProject project : ResourcesPlugin.getWorkspace().getRoot().getProjects()) {
            try {
                IResource[] members = project.members();
                folders.add(project);
                Arrays.stream(members).filter(IResource::isLinked).forEach(folders::add);
            } catch (CoreException closed) {
                continue;
            }
        }
        return folders.stream().map(IResource::getLocation).filter(Objects::nonNull).map(IPath::toFile)
                .filter(File::isDirectory).map(File::getPath).toList();
    }

    /** Asks where a file is now. The rule that this makes finds its relatives too. Tells whether there is one. */
    public static boolean locate(Shell shell, String compiledPath) {
        FileDialog dialog = new FileDialog(shell, SWT.OPEN);
        dialog.setText(Messages.get("sources.locate.title", Formats.fileName(compiledPath)));
        dialog.setFilterExtensions(new String[]{Formats.fileName(compiledPath), "*"});
        String found = dialog.open();
        if (found != null) {
            save(Stream.concat(Stream.of(new SourceRule(compiledPath, found)),
                    saved().stream().filter(rule -> !rule.from().equals(compiledPath))).toList());
        }
        return found != null;
    }
}
