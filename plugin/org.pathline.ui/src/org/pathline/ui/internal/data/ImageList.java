package org.pathline.ui.internal.data;

import java.util.List;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Messages;

/** ELF files and trees to search for them, with its buttons in the next cell. Files can be dropped on it. */
final class ImageList {
    private final org.eclipse.swt.widgets.List list;
    private final Runnable onChange;

    ImageList(Composite form, Runnable onChange) {
        this.onChange = onChange;
        list = new org.eclipse.swt.widgets.List(form, SWT.BORDER | SWT.MULTI | SWT.V_SCROLL | SWT.H_SCROLL);
        GridDataFactory.fillDefaults().hint(1, 60).applyTo(list);
        Composite buttons = Fields.group(form, 1);
        Fields.button(buttons, Messages.get("analyze.addFile"), () -> choose(false));
        Fields.button(buttons, Messages.get("analyze.addTree"), () -> choose(true));
        Fields.button(buttons, Messages.get("dialog.remove"), () -> {
            list.remove(list.getSelectionIndices());
            onChange.run();
        });
        Drops.accept(list, paths -> paths.forEach(path -> add(path.toString())));
    }

    Control control() {
        return list;
    }

    void show(List<String> paths) {
        list.setItems(paths.toArray(String[]::new));
    }

    List<String> paths() {
        return List.of(list.getItems());
    }

    private void choose(boolean isFolder) {
        Fields.choosePath(list.getShell(), isFolder).ifPresent(this::add);
    }

    private void add(String path) {
        if (list.indexOf(path) < 0) {
            list.add(path);
            onChange.run();
        }
    }
}
