package org.pathline.ui.internal;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

import org.eclipse.core.filesystem.EFS;
import org.eclipse.core.filesystem.IFileStore;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.IURIEditorInput;
import org.eclipse.ui.ide.FileStoreEditorInput;
import org.eclipse.ui.part.FileEditorInput;

/** Finds the file behind an editor. */
public final class Inputs {
    private Inputs() {
    }

    /** Nothing for an input that is not on this machine's file system. */
    public static Optional<Path> pathOf(IEditorInput input) {
        URI uri = input instanceof IURIEditorInput located ? located.getURI() : null;
        return uri != null && EFS.SCHEME_FILE.equals(uri.getScheme()) ? Optional.of(new File(uri).toPath())
                : Optional.empty();
    }

    /** The workspace's own file, if it has one at that place. */
    public static IEditorInput of(Path file) {
        IFileStore store = EFS.getLocalFileSystem().fromLocalFile(file.toFile());
        return Arrays.stream(ResourcesPlugin.getWorkspace().getRoot().findFilesForLocationURI(store.toURI()))
                .filter(IFile::exists).findFirst().<IEditorInput>map(FileEditorInput::new)
                .orElseGet(() -> new FileStoreEditorInput(store));
    }
}
