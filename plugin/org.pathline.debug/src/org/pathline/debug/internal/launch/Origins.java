package org.pathline.debug.internal.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.osgi.service.prefs.BackingStoreException;
import org.osgi.service.prefs.Preferences;
import org.pathline.core.Catalog;
import org.pathline.core.FileNames;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.ui.internal.Stored;
import org.pathline.ui.internal.data.Captures;

/** Remembers which launch configuration made each capture of the workspace. */
public final class Origins {
    private static final Preferences NODE = Stored.node(DebugBundle.ID).node("origins");

    private Origins() {
    }

    public static void remember(Path capture, ILaunchConfiguration configuration) {
        try {
            NODE.put(Catalog.stem(capture), configuration.getMemento());
            NODE.flush();
        } catch (CoreException | BackingStoreException unsaved) {
            // The report then finds its sources as any other does.
        }
    }

    /** Also for a later analysis of the capture, whose name ends in a number in brackets. */
    public static Optional<ILaunchConfiguration> of(Path report) {
        String memento = NODE.get(Catalog.stem(report).replaceFirst(" \\(\\d+\\)$", ""), null);
        if (memento == null || !Captures.folder().equals(report.getParent())) {
            return Optional.empty();
        }
        try {
            return Optional.of(DebugPlugin.getDefault().getLaunchManager().getLaunchConfiguration(memento))
                    .filter(ILaunchConfiguration::exists);
        } catch (CoreException unreadable) {
            return Optional.empty();
        }
    }

    public static void forgetDeleted() {
        try {
            for (String stem : NODE.keys()) {
                if (FileNames.isUsable(stem) && Stream.of(Catalog.CAPTURE_SUFFIX, Catalog.REPORT_SUFFIX)
                        .noneMatch(suffix -> Files.exists(Captures.folder().resolve(stem + suffix)))) {
                    NODE.remove(stem);
                }
            }
        } catch (BackingStoreException unreadable) {
            // There is nothing to forget.
        }
    }
}
