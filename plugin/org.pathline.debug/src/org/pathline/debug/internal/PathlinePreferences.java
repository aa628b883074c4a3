package org.pathline.debug.internal;

import java.util.ArrayList;
import java.util.List;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.preference.BooleanFieldEditor;
import org.eclipse.jface.preference.FieldEditor;
import org.eclipse.jface.preference.FieldEditorPreferencePage;
import org.eclipse.jface.preference.IntegerFieldEditor;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Link;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchPreferencePage;
import org.eclipse.ui.dialogs.PreferencesUtil;
import org.pathline.ui.internal.source.HeatPreferences;
import org.pathline.ui.internal.source.SourceRulesDialog;

/** Window > Preferences > Pathline. */
public final class PathlinePreferences extends FieldEditorPreferencePage implements IWorkbenchPreferencePage {
    private static final int MOST_HOTSPOTS = 1000;

    private final List<FieldEditor> heatFields = new ArrayList<>();

    public PathlinePreferences() {
        super(GRID);
        setPreferenceStore(DebugBundle.PREFERENCES);
    }

    @Override
    public void init(IWorkbench workbench) {
        // The stores are static.
    }

    @Override
    protected void createFieldEditors() {
        Composite form = getFieldEditorParent();
        DebugBundle.setHelp(form, "preferences");
        heatFields.add(new BooleanFieldEditor(HeatPreferences.IS_SHOWN, Messages.get("preferences.heat"), form));
        heatFields.add(number(HeatPreferences.MARK_PERCENT, Messages.get("preferences.marks"), 0, 100));
        heatFields.forEach(this::addField);
        addField(number(DebugBundle.HOTSPOT_COUNT, Messages.get("preferences.count"), 1, MOST_HOTSPOTS));
        addField(new BooleanFieldEditor(DebugBundle.SEARCHES_PROJECTS, Messages.get("preferences.projects"), form));
        Link more = new Link(form, SWT.WRAP);
        more.setText(Messages.get("preferences.more"));
        GridDataFactory.fillDefaults().span(2, 1).indent(0, 12).hint(400, SWT.DEFAULT).applyTo(more);
        more.addListener(SWT.Selection, event -> {
            if (event.text.equals("sources")) {
                new SourceRulesDialog(getShell()).open();
            } else {
                PreferencesUtil.createPreferenceDialogOn(getShell(), event.text, null, null);
            }
        });
    }

    private FieldEditor number(String key, String label, int least, int most) {
        IntegerFieldEditor field = new IntegerFieldEditor(key, label, getFieldEditorParent(), 4);
        field.setValidRange(least, most);
        return field;
    }

    /** The heat's preferences are those of another bundle. */
    @Override
    protected void initialize() {
        super.initialize();
        for (FieldEditor field : heatFields) {
            field.setPreferenceStore(HeatPreferences.STORE);
            field.load();
        }
    }
}
