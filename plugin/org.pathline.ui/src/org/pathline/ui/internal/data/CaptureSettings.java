package org.pathline.ui.internal.data;

import java.time.Duration;
import java.util.Arrays;

import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.pathline.core.CaptureRequest;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** What the next capture records. It is remembered in the workspace. */
record CaptureSettings(CaptureRequest.Scope scope, String workingDirectory, int rateHz,
        CaptureRequest.CallGraph callGraph,
        Duration duration) {
    private static final String SECTION = "capture";

    static CaptureSettings load() {
        IDialogSettings saved = Activator.settings(SECTION);
        if (saved.get("scope") == null) {
            return new CaptureSettings(CaptureRequest.Scope.COMMAND, "", 0, CaptureRequest.CallGraph.DWARF,
                    Duration.ZERO);
        }
        return new CaptureSettings(CaptureRequest.Scope.valueOf(saved.get("scope")), saved.get("folder"),
                saved.getInt("rate"), CaptureRequest.CallGraph.valueOf(saved.get("callGraph")),
                Duration.ofNanos(saved.getLong("duration")));
    }

    void save() {
        IDialogSettings saved = Activator.settings(SECTION);
        saved.put("scope", scope.name());
        saved.put("folder", workingDirectory);
        saved.put("rate", rateHz);
        saved.put("callGraph", callGraph.name());
        saved.put("duration", duration.toNanos());
    }

    /** The subject is a command line or process ids, as the scope demands. */
    CaptureRequest toRequest(String subject) throws PathlineException {
        boolean isAttaching = scope == CaptureRequest.Scope.PROCESSES;
        String[] words = isAttaching ? new String[0] : DebugPlugin.parseArguments(subject);
        if (scope == CaptureRequest.Scope.COMMAND && words.length == 0) {
            throw new PathlineException(PathlineException.Code.ARGUMENT, Messages.get("capture.noCommand"),
                    Messages.get("capture.noCommand.remedy"));
        }
        if (isAttaching && !subject.matches("\\d{1,9}([\\s,]+\\d{1,9})*")) {
            throw new PathlineException(PathlineException.Code.ARGUMENT, Messages.get("capture.badPids", subject),
                    Messages.get("capture.badPids.remedy"));
        }
        if (words.length > 0 && words[0].startsWith("~/")) {
            words[0] = System.getProperty("user.home") + words[0].substring(1);
        }
        String name = words.length > 0 ? Formats.fileName(words[0]).replaceAll("[^\\p{L}\\p{N}._+-]", "_")
                : isAttaching ? "process" : "system";
        CaptureRequest request =
                new CaptureRequest(Catalog.freeCapture(Captures.folder(), name)).scope(scope).command(words)
                        .workingDirectory(workingDirectory).rateHz(rateHz).callGraph(callGraph).duration(duration);
        return isAttaching ? request.pids(Arrays.stream(subject.split("[\\s,]+")).mapToInt(Integer::parseInt).toArray())
                : request;
    }
}
