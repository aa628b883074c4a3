package org.pathline.product;

import java.util.Objects;
import java.util.stream.Stream;

import org.eclipse.help.IContext;
import org.eclipse.help.IContext2;
import org.eclipse.jface.dialogs.PopupDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Label;
import org.eclipse.ui.help.AbstractHelpUI;

/** Answers F1 with a note beside the pointer. The stand-alone workbench has none of Eclipse's help browser. */
public final class PopupHelp extends AbstractHelpUI {
    private static final int WIDTH = 440;

    @Override
    public void displayContext(IContext context, int x, int y) {
        String title = context instanceof IContext2 titled ? titled.getTitle() : null;
        new PopupDialog(Display.getCurrent().getActiveShell(), PopupDialog.INFOPOPUPRESIZE_SHELLSTYLE, true, false,
                false,
                false, false, title, null) {
            @Override
            protected Control createDialogArea(Composite parent) {
                Composite area = new Composite(parent, SWT.NONE);
                GridLayoutFactory.swtDefaults().margins(10, 8).applyTo(area);
                Label text = new Label(area, SWT.WRAP);
                text.setText(Objects.toString(context.getText(), ""));
                GridDataFactory.fillDefaults().hint(WIDTH, SWT.DEFAULT).applyTo(text);
                return area;
            }

            @Override
            protected Point getDefaultLocation(Point size) {
                return new Point(x, y);
            }
        }.open();
    }

    /** The workbench answers a control's help event with {@link #displayContext}. */
    @Override
    public void displayDynamicHelp() {
        Stream.iterate(Display.getCurrent().getFocusControl(), Objects::nonNull, Control::getParent)
                .filter(control -> control.isListening(SWT.Help)).findFirst()
                .ifPresent(control -> control.notifyListeners(SWT.Help, new Event()));
    }

    @Override
    public void displayHelp() {
        // There are no pages to browse.
    }

    @Override
    public void displayHelpResource(String address) {
        // See displayHelp.
    }

    @Override
    public boolean isContextHelpDisplayed() {
        return false;
    }
}
