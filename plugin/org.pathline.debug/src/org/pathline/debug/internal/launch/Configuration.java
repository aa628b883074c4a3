package org.pathline.debug.internal.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.variables.VariablesPlugin;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.ui.DebugUITools;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.FileNames;
import org.pathline.core.Target;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.source.SourceRules;

/** Reads a launch configuration, Pathline's own or a debugger's, as something to profile. */
public final class Configuration {
    /** Of Pathline's attributes; see docs/workspace.md. */
    private static final int VERSION = 1;

    private final ILaunchConfiguration configuration;
    private final Map<String, Object> attributes;
    private final boolean isOwn;

    public Configuration(ILaunchConfiguration configuration) throws Problem {
        this.configuration = configuration;
        try {
            attributes = configuration.getAttributes();
            isOwn = configuration.getType().getIdentifier().equals(Keys.TYPE);
        } catch (CoreException e) {
            throw new Problem(e);
        }
        if (attributes.get(Keys.VERSION) instanceof Integer version && version > VERSION) {
            throw new Problem(Messages.get("launch.newer", configuration.getName(), version, VERSION),
                    Messages.get("launch.newer.remedy"));
        }
    }

    /** Every change that Pathline makes goes through here. Null removes the attribute. */
    public static void set(ILaunchConfigurationWorkingCopy copy, String key, Object value) {
        copy.setAttribute(key, value);
        copy.setAttribute(Keys.VERSION, VERSION);
    }

    /** The saved configurations that can run a program in a mode. */
    public static List<ILaunchConfiguration> running(Path program, String mode) {
        try {
            return Arrays.stream(DebugPlugin.getDefault().getLaunchManager().getLaunchConfigurations())
                    .filter(each -> runs(each, program, mode)).toList();
        } catch (CoreException unreadable) {
            return List.of();
        }
    }

    private static boolean runs(ILaunchConfiguration candidate, Path program, String mode) {
        try {
            return candidate.supportsMode(mode) && !DebugUITools.isPrivate(candidate)
                    && Files.isSameFile(new Configuration(candidate).localProgram().orElse(Path.of("/")), program);
        } catch (CoreException | Problem | IOException unusable) {
            return false;
        }
    }

    public Keys keys() {
        return isOwn ? Keys.OWN : Keys.CDT;
    }

    /** As it is stored; empty if it is not. */
    public String text(String key) {
        return attributes.get(key) instanceof String text ? text : "";
    }

    boolean flag(String key, boolean otherwise) {
        return attributes.get(key) instanceof Boolean flag ? flag : otherwise;
    }

    private static String expand(String text) throws Problem {
        try {
            return VariablesPlugin.getDefault().getStringVariableManager().performStringSubstitution(text).strip();
        } catch (CoreException e) {
            throw new Problem(e);
        }
    }

    Optional<IProject> project() {
        String name = text(keys().project()).strip();
        return Arrays.stream(ResourcesPlugin.getWorkspace().getRoot().getProjects())
                .filter(project -> project.isOpen() && project.getName().equals(name)).findFirst();
    }

    /** A relative path counts from the project, and may lead through its links. */
    private Path inProject(String path) throws Problem {
        if (!FileNames.isUsable(path)) {
            throw new Problem(FileNames.refusal(path));
        }
        Optional<IResource> member = project().filter(any -> !path.startsWith("/")).map(each -> each.findMember(path));
        return member.or(this::project).map(IResource::getLocation).map(location -> location.toFile().toPath())
                .map(base -> member.isPresent() ? base : base.resolve(path)).orElse(Path.of(path));
    }

    /** The program's file, if that is on this machine. */
    public Optional<Path> localProgram() throws Problem {
        return Optional.of(inProject(expand(text(keys().program())))).filter(Files::isRegularFile)
                .map(Path::toAbsolutePath);
    }

    /** Where the debugger's part of the configuration puts the program on the target. */
    String debuggersRemotePath() {
        return text(isStartedByCdt() ? Keys.CDT_REMOTE_PATH : Keys.CDT_REMOTE_BINARY);
    }

    boolean debuggerCopies() {
        return isStartedByCdt() && !flag(Keys.CDT_SKIPS_DOWNLOAD, false);
    }

    private boolean isStartedByCdt() {
        return !text(Keys.CDT_CONNECTION).isEmpty();
    }

    String remotePath() {
        return attributes.containsKey(Keys.REMOTE_PATH) ? text(Keys.REMOTE_PATH) : debuggersRemotePath();
    }

    boolean copies() {
        return flag(Keys.COPIES, debuggerCopies());
    }

    /** What the user has chosen in the tabs Capture and Counters. */
    public CaptureSettings chosenSettings() {
        return attributes.get(Keys.SETTINGS) instanceof List<?> lines
                ? CaptureSettings.ofLines(lines.stream().map(String::valueOf).toList())
                : CaptureSettings.DEFAULT;
    }

    /** Those, with the target and the images that follow from the rest. They say nothing of what to profile. */
    public CaptureSettings settings() throws Problem {
        CaptureSettings settings = chosenSettings();
        if (settings.get(Key.TARGET).isEmpty()) {
            settings = settings.with(Key.TARGET, DebuggerTarget.of(this));
        }
        Set<String> images = new LinkedHashSet<>(settings.all(Key.IMAGE));
        localProgram().ifPresent(program -> images.add(program.toString()));
        if (DebugBundle.PREFERENCES.getBoolean(DebugBundle.SEARCHES_PROJECTS)) {
            images.addAll(SourceRules.projectFolders());
        }
        return settings.with(Key.IMAGE, List.copyOf(images)).with(Key.NAME,
                Formats.fileName(expand(text(keys().program()))));
    }

    public static boolean isRemote(CaptureSettings settings) {
        return settings.route() != Target.Route.LOCAL;
    }

    /** The path by which the target starts the program. */
    String programOn(boolean isRemote) throws Problem {
        String given = expand(text(keys().program()));
        if (isRemote && !remotePath().isBlank()) {
            return expand(remotePath());
        }
        if (given.isEmpty()) {
            throw new Problem(Messages.get("launch.noProgram", configuration.getName()),
                    Messages.get("launch.noProgram.remedy"));
        }
        if (isRemote && copies()) {
            return "/tmp/" + Formats.fileName(given);
        }
        Optional<Path> file = localProgram();
        if (file.isEmpty() && !isRemote && (given.contains("/") || project().isPresent())) {
            throw missingProgram();
        }
        return file.map(Path::toString).orElse(given);
    }

    Problem missingProgram() throws Problem {
        return new Problem(Messages.get("launch.missing", inProject(expand(text(keys().program())))),
                Messages.get("launch.missing.remedy"));
    }

    /** The settings that start the program. */
    CaptureSettings commandSettings() throws Problem {
        CaptureSettings settings = settings();
        boolean isRemote = isRemote(settings);
        List<String> environment = environment();
        List<String> words = new ArrayList<>();
        if (isRemote && !text(Keys.CDT_PRELUDE).isBlank()) {
            words.addAll(List.of("sh", "-c", text(Keys.CDT_PRELUDE) + "\nexec \"$@\"", "sh"));
        }
        if (!environment.isEmpty() && !flag(ILaunchManager.ATTR_APPEND_ENVIRONMENT_VARIABLES, true)) {
            words.addAll(List.of("env", "-i"));
            words.addAll(environment);
        }
        words.add(programOn(isRemote));
        words.addAll(List.of(DebugPlugin.parseArguments(expand(text(keys().arguments())))));
        return settings.withCommand(words).with(Key.ENV, environment).with(Key.CWD,
                folder(isRemote));
    }

    private String folder(boolean isRemote) throws Problem {
        String given = expand(text(keys().folder()));
        if (isRemote) {
            // CDT's folder is that of gdb, on this machine.
            return isOwn ? given : "";
        }
        return given.isEmpty() && project().isEmpty() ? "" : inProject(given).toString();
    }

    /** Only the configuration's own variables: this machine's mean nothing on a board. */
    private List<String> environment() throws Problem {
        List<String> entries = new ArrayList<>();
        if (attributes.get(ILaunchManager.ATTR_ENVIRONMENT_VARIABLES) instanceof Map<?, ?> variables) {
            for (Map.Entry<?, ?> variable : variables.entrySet()) {
                entries.add(variable.getKey() + "=" + expand(Objects.toString(variable.getValue(), "")));
            }
        }
        return entries.stream().sorted().toList();
    }
}
