package org.pathline.tests;

import java.io.IOException;
import java.util.Set;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.pathline.debug.internal.launch.Keys;

/** The flows with CDT and a gdbserver that the user has started. */
public class CdtGdbserverTest extends CdtTest {
    static final String REMOTE_TYPE = "org.eclipse.cdt.launch.remoteApplicationLaunchType";

    private Server gdbserver;

    @Override
    protected ILaunchConfiguration debugConfiguration() throws CoreException, IOException {
        gdbserver = Server.python("loopback_gdbserver", ":0", Phases.folder().resolve(Phases.NAME), "100");
        ILaunchConfigurationWorkingCopy copy = Phases.configuration(REMOTE_TYPE, "100");
        copy.setAttribute(Keys.CDT_START_MODE, "remote");
        copy.setAttribute(Keys.CDT_STOPS_AT_MAIN, false);
        copy.setAttribute(Keys.CDT_USES_TCP, true);
        copy.setAttribute(Keys.CDT_HOST, "127.0.0.1");
        copy.setAttribute("org.eclipse.cdt.dsf.gdb.PORT", gdbserver.said()[3]);
        copy.setPreferredLaunchDelegate(Set.of(ILaunchManager.DEBUG_MODE),
                "org.eclipse.cdt.dsf.gdb.launch.remoteCLaunch");
        return copy.doSave();
    }

    @Override
    protected void stopServers() {
        if (gdbserver != null) {
            gdbserver.close();
        }
    }
}
