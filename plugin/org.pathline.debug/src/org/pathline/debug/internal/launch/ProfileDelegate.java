package org.pathline.debug.internal.launch;

import java.nio.file.Path;
import java.util.Optional;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.model.LaunchConfigurationDelegate;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.data.CaptureJob;

/** Launches a configuration in profile mode: Pathline's own, or one of CDT's as it stands. */
public final class ProfileDelegate extends LaunchConfigurationDelegate {
    @Override
    public void launch(ILaunchConfiguration saved, String mode, ILaunch launch, IProgressMonitor monitor) {
        try {
            Configuration configuration = new Configuration(saved);
            CaptureSettings settings = configuration.commandSettings();
            boolean isRemote = Configuration.isRemote(settings);
            String program = configuration.programOn(isRemote);
            if (isRemote && configuration.copies()) {
                Optional<Path> file = configuration.localProgram();
                if (file.isEmpty()) {
                    throw configuration.missingProgram();
                }
                Upload.copy(file.get(), program, settings, monitor);
            }
            if (!monitor.isCanceled()) {
                CaptureJob job = new CaptureJob(settings);
                Origins.remember(job.capture(), saved);
                new CaptureProcess(launch, job,
                        isRemote ? Messages.get("launch.on", program, settings.get(Key.TARGET)) : program)
                        .start();
            }
        } catch (Problem problem) {
            problem.show(Messages.get("launch.failed", saved.getName()));
            monitor.setCanceled(true);
        }
    }

    @Override
    protected IProject[] getBuildOrder(ILaunchConfiguration saved, String mode) throws CoreException {
        try {
            return computeReferencedBuildOrder(new Configuration(saved).project().stream().toArray(IProject[]::new));
        } catch (Problem toldAtLaunch) {
            return new IProject[0];
        }
    }

    @Override
    protected IProject[] getProjectsForProblemSearch(ILaunchConfiguration saved, String mode) throws CoreException {
        return getBuildOrder(saved, mode);
    }
}
