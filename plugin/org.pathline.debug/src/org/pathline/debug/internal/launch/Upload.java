package org.pathline.debug.internal.launch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.eclipse.core.runtime.IProgressMonitor;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.PathlineException;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.data.Questions;

/** Copies a program to a target through the user's own ssh. The target needs a POSIX shell, and no sftp. */
final class Upload {
    private static final Pattern ADDRESS =
            Pattern.compile("ssh://(?:(\\w[\\w.@-]*)@)?(\\w[\\w.-]*|\\[[\\w:.%]+])(?::(\\d{1,5}))?/?");
    /** A copy that breaks off replaces nothing, and one that runs can be replaced. */
    private static final String SCRIPT =
            "[ -d \"$1\" ] && { echo \"it is a folder; add the file name\" >&2; exit 1; }; "
                    + "part=$1.part$$; mkdir -p \"$(dirname \"$1\")\" && cat >\"$part\" && "
                    + "[ $(wc -c <\"$part\") -eq $2 ] && chmod 755 \"$part\" && mv -f \"$part\" \"$1\" || "
                    + "{ rm -f \"$part\"; exit 1; }";
    private static final int POLL_MS = 100;
    private static final int LONGEST_COMPLAINT = 4096;

    private Upload() {
    }

    /** Returns early if the monitor is cancelled. */
    static void copy(Path program, String remotePath, CaptureSettings settings, IProgressMonitor monitor)
            throws Problem {
        String target = settings.get(Key.TARGET);
        monitor.subTask(Messages.get("upload.progress", program.getFileName(), target));
        try (Questions questions = new Questions(target, () -> monitor.setCanceled(true))) {
            ProcessBuilder builder = new ProcessBuilder(command(settings, remotePath, Files.size(program)))
                    .redirectInput(program.toFile()).redirectOutput(ProcessBuilder.Redirect.DISCARD);
            builder.environment()
                    .putAll(Map.of("SSH_ASKPASS", questions.program().toString(), "SSH_ASKPASS_REQUIRE", "force"));
            Process ssh = builder.start();
            String complaint = await(ssh, monitor);
            if (!monitor.isCanceled() && ssh.exitValue() != 0) {
                throw new Problem(Messages.get("upload.failed", remotePath, target, complaint),
                        Messages.get("upload.failed.remedy"));
            }
        } catch (PathlineException e) {
            throw new Problem(e.getMessage(), e.remedy());
        } catch (IOException e) {
            throw new Problem(Messages.get("upload.failed", remotePath, target, e.getMessage()), "");
        } catch (InterruptedException e) {
            monitor.setCanceled(true);
        }
    }

    /** Returns the last line that ssh complained with. */
    private static String await(Process ssh, IProgressMonitor monitor) throws IOException, InterruptedException {
        String complaints = "";
        try (InputStream errors = ssh.getErrorStream()) {
            for (boolean hasEnded = false; !hasEnded && !monitor.isCanceled();) {
                hasEnded = ssh.waitFor(POLL_MS, TimeUnit.MILLISECONDS);
                complaints += new String(errors.readNBytes(errors.available()), StandardCharsets.UTF_8);
                complaints = complaints.substring(Math.max(0, complaints.length() - LONGEST_COMPLAINT));
            }
        } finally {
            ssh.destroy();
        }
        return Formats.printable(complaints.strip().lines().reduce("", (first, last) -> last));
    }

    private static List<String> command(CaptureSettings settings, String remotePath, long size) throws Problem {
        String target = settings.get(Key.TARGET);
        Matcher address = ADDRESS.matcher(target);
        if (!address.matches()) {
            throw new Problem(Messages.get("upload.needsSsh", target), Messages.get("upload.needsSsh.remedy"));
        }
        List<String> words = new ArrayList<>(List.of("ssh"));
        settings.all(Key.SSH_OPTION).forEach(option -> words.addAll(List.of("-o", option)));
        words.addAll(List.of("-oConnectTimeout=15", "-oServerAliveInterval=10", "-oRemoteCommand=none",
                "-oClearAllForwardings=yes", "-T", "-a", "-x"));
        Optional.ofNullable(address.group(1)).ifPresent(user -> words.addAll(List.of("-l", user)));
        Optional.ofNullable(address.group(3)).ifPresent(port -> words.addAll(List.of("-p", port)));
        String path = remotePath.startsWith("/") ? remotePath : "./" + remotePath;
        words.addAll(List.of("--", address.group(2).replaceAll("[\\[\\]]", ""),
                "sh -c " + quoted(SCRIPT) + " sh " + quoted(path) + " " + size));
        return words;
    }

    private static String quoted(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
