package org.pathline.ui.internal.source;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.ArrayContentProvider;
import org.eclipse.jface.viewers.LabelProvider;
import org.eclipse.jface.viewers.TableViewer;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.SourceRule;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Messages;

/** Edits the rules that find moved source files. */
public final class SourceRulesDialog extends FormDialog {
    private final List<SourceRule> rules = new ArrayList<>(SourceRules.saved());
    private TableViewer list;
    private Text from;
    private Text to;

    public SourceRulesDialog(Shell parent) {
        super(parent, Messages.get("sources.title"), Messages.get("sources.message"));
    }

    @Override
    protected void createForm(Composite form) {
        list = new TableViewer(form, SWT.BORDER | SWT.MULTI);
        GridDataFactory.fillDefaults().grab(true, true).span(2, 1).hint(560, 140).applyTo(list.getControl());
        list.setContentProvider(ArrayContentProvider.getInstance());
        list.setLabelProvider(LabelProvider.createTextProvider(element -> {
            SourceRule rule = (SourceRule) element;
            return rule.from().isEmpty() ? rule.to() : rule.from() + "  \u2192  " + rule.to();
        }));
        list.setInput(rules);
        button(form, Messages.get("dialog.remove"), () -> {
            rules.removeAll(List.of(list.getStructuredSelection().toArray()));
            list.refresh();
        });
        from = field(form, Messages.get("sources.from"), "", Messages.get("sources.from.hint"));
        to = pathField(form, Messages.get("sources.to"), "", true);
    }

    @Override
    protected String problem() {
        boolean isUnused = to.getText().isBlank() && from.getText().isBlank();
        return isUnused || new File(to.getText().strip()).isDirectory() ? null : Messages.get("sources.noFolder");
    }

    @Override
    protected void okPressed() {
        if (!to.getText().isBlank()) {
            rules.add(0, new SourceRule(from.getText().strip(), to.getText().strip()));
        }
        SourceRules.save(rules);
        super.okPressed();
    }
}
