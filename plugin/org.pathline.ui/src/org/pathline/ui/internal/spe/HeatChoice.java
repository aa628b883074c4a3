package org.pathline.ui.internal.spe;

import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.report.Session;

/** The drop-down that tells, and chooses, what drives the heat. It shows only while the data source is SPE. */
public final class HeatChoice {
    private final Session session;
    private final Combo combo;
    private final GridData placement = new GridData(SWT.FILL, SWT.CENTER, false, false);

    /** The parent has a GridLayout. */
    public HeatChoice(Composite parent, Session session) {
        this.session = session;
        combo = new Combo(parent, SWT.READ_ONLY);
        combo.setData("id", "heat");
        combo.setLayoutData(placement);
        combo.setToolTipText(Messages.get("spe.heat.help"));
        combo.add(Messages.get("spe.heat", Messages.get("spe.operations")));
        for (Measure measure : Measure.values()) {
            combo.add(Messages.get("spe.heat", measure.title()));
        }
        combo.addListener(SWT.Selection, event -> {
            int index = combo.getSelectionIndex();
            session.select(
                    session.selection().withSource(index > 0 ? Measure.values()[index - 1].source() : Measure.SOURCE));
        });
        show(false);
    }

    public void show(boolean isSpe) {
        placement.exclude = !isSpe;
        combo.setVisible(isSpe);
        combo.select(Measure.of(session.selection()).map(measure -> measure.ordinal() + 1).orElse(0));
    }
}
