package org.pathline.ui.internal.data;

import java.io.File;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.Messages;

/** Where the analysis finds symbols and debug information, and which images the capture keeps. */
final class ImagesPage extends OptionPage {
    ImagesPage(Composite parent, Runnable onChange) {
        super(parent, onChange);
        fields.topLabel(Messages.get("options.images"));
        ImageList images = new ImageList(this, onChange);
        GridDataFactory.fillDefaults().grab(true, true).hint(1, 100).applyTo(images.control());
        bind(Key.IMAGE, images.control(), images::show, images::paths);
        hint().show(Messages.get("options.images.help"));
        bind(Key.SYSROOT, fields.path(Messages.get("analyze.sysroot"), "", true))
                .setMessage(Messages.get("options.sysroot.hint"));
        choose(Key.KEEP_IMAGES, Messages.get("options.keep"), SWT.READ_ONLY, "",
                new Choice("", Messages.get("options.keep.usual")), new Choice("own", Messages.get("options.keep.own")),
                new Choice("all", Messages.get("options.keep.all")),
                new Choice("none", Messages.get("options.keep.none")));
        note(Key.KEEP_IMAGES);
    }

    @Override
    String problem(CaptureSettings settings) {
        if (settings.isOn(Key.SYSROOT) && !new File(settings.get(Key.SYSROOT)).isDirectory()) {
            return Messages.get("analyze.noSysroot");
        }
        return settings.all(Key.IMAGE).stream().filter(path -> !new File(path).exists()).findFirst()
                .map(path -> Messages.get("options.noImage", path)).orElse(null);
    }
}
