package org.pathline.core.internal;

import java.util.Map;
import java.util.Set;

import org.eclipse.core.runtime.Platform;
import org.pathline.core.PathlineException;

/** Says in plain words why the native library did not load. The update site installs on any host. */
final class LoadFailure {
    private static final Map<String, String> SYSTEMS =
            Map.of(Platform.OS_WIN32, "Windows", Platform.OS_MACOSX, "macOS");
    private static final Set<String> PROCESSORS = Set.of(Platform.ARCH_X86_64, Platform.ARCH_AARCH64);

    private LoadFailure() {
    }

    static PathlineException explain(Throwable failure) {
        String system = Platform.getOS();
        String processor = Platform.getOSArch();
        String detail = String.valueOf(failure.getMessage());
        if (!system.equals(Platform.OS_LINUX)) {
            return refusal("Pathline does not run on " + SYSTEMS.getOrDefault(system, system),
                    "use an Eclipse on Linux, which may be in a virtual machine");
        }
        if (!PROCESSORS.contains(processor)) {
            return refusal("Pathline does not run on " + processor + " processors",
                    "use an Eclipse on x86-64 or AArch64");
        }
        if (Platform.getBundle("org.pathline.core.linux." + processor) == null) {
            return refusal("this installation of Pathline lacks its part for Linux on " + processor,
                    "install it from an update site that has one, or make such a site here with ./dev package");
        }
        if (detail.contains("GLIBC_")) {
            return refusal("this system's C library is too old for Pathline",
                    "use a Linux with glibc 2.34 or later, such as Debian 12, Ubuntu 22.04 or RHEL 9");
        }
        return refusal("Pathline's native library cannot be loaded: " + detail,
                "it needs glibc 2.34 or later, zlib and Expat. If this system has those, install Pathline again");
    }

    private static PathlineException refusal(String cause, String remedy) {
        return new PathlineException(PathlineException.Code.UNSUPPORTED, cause, remedy);
    }
}
