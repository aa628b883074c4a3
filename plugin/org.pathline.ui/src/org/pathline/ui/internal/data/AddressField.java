package org.pathline.ui.internal.data;

import java.util.Arrays;
import java.util.stream.Stream;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Target;
import org.pathline.ui.internal.Messages;

/** The target's address, with those that were used before. This machine is shown as "local". */
final class AddressField {
    private static final String LOCAL = "local";

    private final Combo combo;

    AddressField(Composite parent, Runnable onChange) {
        combo = new Combo(parent, SWT.DROP_DOWN);
        combo.setData("id", Key.TARGET.text());
        combo.setToolTipText(Messages.get("target.address.help"));
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(40, SWT.DEFAULT)
                .applyTo(combo);
        combo.addListener(SWT.Modify, event -> onChange.run());
    }

    /** The target, as a sentence names it. */
    static String nameOf(CaptureSettings settings) {
        return settings.route() == Target.Route.LOCAL ? Messages.get("target.thisMachine") : settings.get(Key.TARGET);
    }

    Combo combo() {
        return combo;
    }

    void show(String address) {
        String[] items = Stream.concat(Stream.of(LOCAL), NextCapture.history(Key.TARGET).stream()).distinct()
                .toArray(String[]::new);
        if (!Arrays.equals(items, combo.getItems())) {
            combo.setItems(items);
        }
        combo.setText(address.isEmpty() ? LOCAL : address);
    }

    void browse() {
        BrowseDialog.choose(combo.getShell()).ifPresent(this::show);
    }

    /** Empty for this machine. */
    String text() {
        String text = combo.getText().strip();
        return text.equals(LOCAL) ? "" : text;
    }
}
