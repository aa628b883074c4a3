package org.pathline.tests.transport;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.equinox.internal.p2.repository.Transport;
import org.eclipse.equinox.p2.core.IProvisioningAgent;
import org.eclipse.equinox.p2.core.ProvisionException;
import org.eclipse.equinox.p2.core.spi.IAgentServiceFactory;

/** Stands in for ECF, through which p2 reads repositories and which Debian lacks. It reaches no network. */
public final class LocalFiles extends Transport implements IAgentServiceFactory {
    @Override
    public Object createService(IProvisioningAgent agent) {
        return this;
    }

    @Override
    public InputStream stream(URI address, IProgressMonitor monitor) throws FileNotFoundException {
        URI file = address.getScheme().equals("jar") ? URI.create(address.getRawSchemeSpecificPart()) : address;
        try {
            if (file.getScheme().equals("file") && file.getAuthority() == null) {
                return address.toURL().openStream();
            }
        } catch (IOException e) {
            throw new FileNotFoundException(e.toString());
        }
        throw new FileNotFoundException(address + " is not on this machine");
    }

    @Override
    public IStatus download(URI address, OutputStream target, IProgressMonitor monitor) {
        try (InputStream source = stream(address, monitor)) {
            source.transferTo(target);
            return Status.OK_STATUS;
        } catch (IOException e) {
            return new Status(IStatus.ERROR, getClass(), ProvisionException.ARTIFACT_NOT_FOUND, e.getMessage(), e);
        }
    }

    /** Nothing changes during a test, so only whether it exists matters. */
    @Override
    public long getLastModified(URI address, IProgressMonitor monitor) throws FileNotFoundException {
        if (!download(address, OutputStream.nullOutputStream(), monitor).isOK()) {
            throw new FileNotFoundException(address.toString());
        }
        return 1;
    }
}
