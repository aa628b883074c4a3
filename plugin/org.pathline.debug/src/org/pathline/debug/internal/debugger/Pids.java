package org.pathline.debug.internal.debugger;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

import org.eclipse.debug.core.model.IDebugElement;
import org.eclipse.debug.core.model.IDebugTarget;
import org.eclipse.debug.core.model.IProcess;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;

/** Finds the id of a debugged process, on the machine where it runs. */
final class Pids {
    private Pids() {
    }

    static String of(Debuggee debuggee, Optional<Path> program, boolean isRemote) throws Problem {
        Optional<String> told = fromPlatform(debuggee).or(() -> Dsf.pidOf(debuggee.element()))
                .filter(pid -> pid.matches("\\d{1,9}"));
        if (isRemote) {
            return told.orElseThrow(Pids::unknown);
        }
        if (told.isEmpty()) {
            return program.flatMap(Pids::onlyTracedInstance).orElseThrow(Pids::unknown);
        }
        // A port on this machine may lead to a board or a container, whose ids mean other processes here.
        if (!isTraced(told.get())) {
            throw new Problem(Messages.get("debugger.elsewhere", told.get()), Messages.get("target.remedy"));
        }
        return told.get();
    }

    private static Problem unknown() {
        return new Problem(Messages.get("debugger.noPid"), Messages.get("debugger.noPid.remedy"));
    }

    private static Optional<String> fromPlatform(Debuggee debuggee) {
        IDebugTarget target = debuggee.element() instanceof IDebugElement element ? element.getDebugTarget()
                : debuggee.launch().getDebugTarget();
        return Optional.ofNullable(target).map(IDebugTarget::getProcess)
                .map(process -> process.getAttribute(IProcess.ATTR_PROCESS_ID));
    }

    private static Optional<String> onlyTracedInstance(Path program) {
        List<String> found = ProcessHandle.allProcesses().map(process -> Long.toString(process.pid()))
                .filter(pid -> runs(pid, program) && isTraced(pid)).toList();
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private static boolean runs(String pid, Path program) {
        try {
            return Files.isSameFile(Path.of("/proc", pid, "exe"), program);
        } catch (IOException anothersOrGone) {
            return false;
        }
    }

    private static boolean isTraced(String pid) {
        try {
            return Files.readAllLines(Path.of("/proc", pid, "status"), StandardCharsets.ISO_8859_1).stream()
                    .anyMatch(line -> line.matches("TracerPid:\\s+[1-9]\\d*"));
        } catch (IOException gone) {
            return false;
        }
    }
}
