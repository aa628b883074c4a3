package org.pathline.ui.internal.compare;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import org.eclipse.core.runtime.IAdaptable;
import org.eclipse.jface.resource.ImageDescriptor;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.IElementFactory;
import org.eclipse.ui.IMemento;
import org.eclipse.ui.IPersistableElement;
import org.pathline.core.Catalog;
import org.pathline.core.FileNames;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Stored;

/** The reports on both sides of a comparison. Its editor comes back when the workbench starts again. */
public record ComparisonInput(List<Path> before, List<Path> after) implements IEditorInput, IPersistableElement {
    /** Restores an input. */
    public static final class Factory implements IElementFactory {
        @Override
        public IAdaptable createElement(IMemento memento) {
            ComparisonInput input = new ComparisonInput(read(memento, "before"), read(memento, "after"));
            return Stored.isNewer() || input.before().isEmpty() || input.after().isEmpty() ? null : input;
        }

        private static List<Path> read(IMemento memento, String side) {
            List<String> paths = Arrays.stream(memento.getChildren(side)).map(run -> run.getString("path")).toList();
            return paths.stream().allMatch(path -> path != null && FileNames.isUsable(path))
                    ? paths.stream().map(Path::of).toList()
                    : List.of();
        }
    }

    private static String nameOf(List<Path> side) {
        return Catalog.stem(side.get(0)) + (side.size() > 1 ? " +" + (side.size() - 1) : "");
    }

    @Override
    public String getName() {
        return Messages.get("compare.name", nameOf(before), nameOf(after));
    }

    @Override
    public String getToolTipText() {
        return getName();
    }

    @Override
    public boolean exists() {
        return Stream.concat(before.stream(), after.stream()).allMatch(Files::exists);
    }

    @Override
    public ImageDescriptor getImageDescriptor() {
        return Icon.COMPARE.descriptor();
    }

    @Override
    public IPersistableElement getPersistable() {
        return exists() ? this : null;
    }

    @Override
    public String getFactoryId() {
        return CompareEditor.ID + ".input";
    }

    @Override
    public void saveState(IMemento memento) {
        before.forEach(path -> memento.createChild("before").putString("path", path.toString()));
        after.forEach(path -> memento.createChild("after").putString("path", path.toString()));
    }

    @Override
    public <T> T getAdapter(Class<T> type) {
        return null;
    }
}
