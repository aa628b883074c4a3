package org.pathline.debug.internal.launch;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.sourcelookup.AbstractSourceLookupDirector;
import org.eclipse.debug.core.sourcelookup.AbstractSourceLookupParticipant;
import org.eclipse.debug.core.sourcelookup.ISourceContainer;
import org.eclipse.debug.core.sourcelookup.ISourceLookupParticipant;
import org.eclipse.debug.core.sourcelookup.ISourcePathComputerDelegate;
import org.eclipse.debug.core.sourcelookup.containers.ProjectSourceContainer;
import org.pathline.debug.internal.Problem;

/** The source lookup of Pathline's own launch type. It finds a file by the longest ending of its compiled path. */
public final class SourceLookup extends AbstractSourceLookupDirector {
    @Override
    public void initializeParticipants() {
        addParticipants(new ISourceLookupParticipant[]{new AbstractSourceLookupParticipant() {
            @Override
            public String getSourceName(Object element) {
                return element instanceof String path ? path : null;
            }
        }});
    }

    @Override
    public Object[] findSourceElements(Object element) throws CoreException {
        if (!(element instanceof String path)) {
            return new Object[0];
        }
        Object[] found = super.findSourceElements(path);
        return found.length > 0 || !path.contains("/") ? found
                : findSourceElements(path.substring(path.indexOf('/') + 1));
    }

    /** Unless the user says otherwise, it looks in the launch's project. */
    public static final class Defaults implements ISourcePathComputerDelegate {
        @Override
        public ISourceContainer[] computeSourceContainers(ILaunchConfiguration saved, IProgressMonitor monitor) {
            try {
                return new Configuration(saved).project().map(project -> new ProjectSourceContainer(project, true))
                        .stream().toArray(ISourceContainer[]::new);
            } catch (Problem unreadable) {
                return new ISourceContainer[0];
            }
        }
    }
}
