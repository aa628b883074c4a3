package org.pathline.ui.internal.data;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.CaptureSettings;

/** Edits a part of the settings of a capture, in a dialog or a launch tab. */
public abstract class SettingsEditor extends Composite {
    SettingsEditor(Composite parent) {
        super(parent, SWT.NONE);
    }

    public abstract void show(CaptureSettings settings);

    /** The settings with this editor's part replaced. */
    public abstract CaptureSettings applyTo(CaptureSettings settings);

    /** What is wrong with the fields, or null. */
    public abstract String problem();
}
