package org.pathline.debug.internal.debugger;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationType;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.pathline.core.FileNames;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.launch.Configuration;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.debug.internal.launch.Origins;

/** Finds the launch configuration that debugs the program of a report. */
final class DebugLaunches {
    private DebugLaunches() {
    }

    /** The one that made the report; else one that runs the same program; else a new one, if CDT is there. */
    static Optional<ILaunchConfiguration> forReport(Path report, String command) throws Problem {
        try {
            Optional<ILaunchConfiguration> origin = Origins.of(report);
            if (origin.isPresent() && origin.get().supportsMode(ILaunchManager.DEBUG_MODE)) {
                return origin;
            }
            // A report may come from anywhere, so its command picks among the user's launches, and is never run.
            Optional<Path> program = origin.isPresent() ? new Configuration(origin.get()).localProgram()
                    : Arrays.stream(DebugPlugin.parseArguments(command)).findFirst().filter(FileNames::isUsable)
                            .map(File::new)
                            .filter(File::isFile).map(File::toPath);
            Optional<ILaunchConfiguration> known = program
                    .flatMap(file -> Configuration.running(file, ILaunchManager.DEBUG_MODE).stream().findFirst());
            return known.isPresent() || origin.isEmpty() || program.isEmpty() ? known : createLike(origin.get());
        } catch (CoreException e) {
            throw new Problem(e);
        }
    }

    private static Optional<ILaunchConfiguration> createLike(ILaunchConfiguration profiled)
            throws CoreException, Problem {
        ILaunchManager manager = DebugPlugin.getDefault().getLaunchManager();
        ILaunchConfigurationType type = manager.getLaunchConfigurationType(Keys.CDT_TYPE);
        Configuration own = new Configuration(profiled);
        if (type == null || Configuration.isRemote(own.chosenSettings())) {
            return Optional.empty();
        }
        ILaunchConfigurationWorkingCopy fresh = type.newInstance(null,
                manager.generateLaunchConfigurationName(Messages.get("debugToHere.name", profiled.getName())));
        for (String shared : List.of(Keys.SETTINGS, ILaunchManager.ATTR_ENVIRONMENT_VARIABLES,
                ILaunchManager.ATTR_APPEND_ENVIRONMENT_VARIABLES)) {
            Configuration.set(fresh, shared, profiled.getAttributes().get(shared));
        }
        for (Function<Keys, String> key : List.<Function<Keys, String>>of(Keys::project, Keys::program,
                Keys::arguments, Keys::folder)) {
            Configuration.set(fresh, key.apply(Keys.CDT), profiled.getAttributes().get(key.apply(Keys.OWN)));
        }
        Configuration.set(fresh, Keys.CDT_START_MODE, "run");
        fresh.setMappedResources(profiled.getMappedResources());
        return Optional.of(fresh.doSave());
    }

    static boolean debugsSameProgram(ILaunch launch, ILaunchConfiguration configuration) {
        try {
            return launch.getLaunchConfiguration() != null && new Configuration(launch.getLaunchConfiguration())
                    .localProgram().equals(new Configuration(configuration).localProgram());
        } catch (Problem unreadable) {
            return false;
        }
    }
}
