package org.pathline.debug.internal.launch;

import org.eclipse.core.runtime.IAdapterFactory;
import org.eclipse.debug.ui.actions.ILaunchable;

/** The platform offers Profile As only on what has such a factory, and without CDT no file has. It never asks it. */
public final class Launchables implements IAdapterFactory {
    @Override
    public <T> T getAdapter(Object resource, Class<T> type) {
        return null;
    }

    @Override
    public Class<?>[] getAdapterList() {
        return new Class<?>[]{ILaunchable.class};
    }
}
