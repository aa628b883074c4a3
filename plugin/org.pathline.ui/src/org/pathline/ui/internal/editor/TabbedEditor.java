package org.pathline.ui.internal.editor;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.action.ToolBarManager;
import org.eclipse.jface.commands.ActionHandler;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StackLayout;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.contexts.IContextService;
import org.eclipse.ui.handlers.IHandlerService;
import org.eclipse.ui.part.EditorPart;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Tab;

/** An editor that only shows: a row of tabs, tools and a filter box, above one page at a time. */
public abstract class TabbedEditor extends EditorPart {
    private static final int FILTER_DELAY_MS = 120;
    private static final int FILTER_WIDTH = 130;

    private final ToolBarManager tools = new ToolBarManager(SWT.FLAT);
    private final StackLayout stack = new StackLayout();
    private final Runnable applyFilter = () -> {
        if (!body().isDisposed()) {
            applyFilter();
        }
    };
    private TabStrip tabs;
    private Text filter;
    private Composite body;

    /** The user has stopped typing in the filter box. */
    protected abstract void applyFilter();

    /** Enter in the filter box. */
    protected void acceptFilter() {
        setFocus();
    }

    /** Adds the row and the room for the pages to a GridLayout. The leading tools stand left of the tabs. */
    protected final void createTabs(Composite root, List<? extends Tab> all, Consumer<Tab> onChoose,
            IAction... leading) {
        Composite row = new Composite(root, SWT.NONE);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(row);
        if (leading.length > 0) {
            ToolBarManager first = new ToolBarManager(SWT.FLAT);
            Arrays.stream(leading).forEach(first::add);
            addBar(row, first);
        }
        tabs = new TabStrip(row, all, onChoose);
        addBar(row, tools);
        createFilter(row);
        Palette.paintWith(Palette::surface, row);
        GridLayoutFactory.fillDefaults().numColumns(row.getChildren().length).extendedMargins(2, 6, 0, 0).spacing(4, 0)
                .applyTo(row);

        body = new Composite(root, SWT.NONE);
        body.setLayout(stack);
        GridDataFactory.fillDefaults().grab(true, true).hint(1, 1).applyTo(body);
    }

    private static void addBar(Composite row, ToolBarManager bar) {
        Palette.paintWith(Palette::surface, bar.createControl(row));
        row.addListener(SWT.Dispose, event -> bar.dispose());
    }

    private void createFilter(Composite row) {
        filter = new Text(row, SWT.SEARCH | SWT.ICON_SEARCH | SWT.ICON_CANCEL);
        filter.setMessage(Messages.get("pane.filter"));
        GridDataFactory.swtDefaults().hint(FILTER_WIDTH, SWT.DEFAULT).applyTo(filter);
        filter.addListener(SWT.Modify, event -> event.display.timerExec(FILTER_DELAY_MS, applyFilter));
        filter.addListener(SWT.KeyDown, key -> {
            if (key.keyCode == SWT.ESC) {
                filter.setText("");
                setFocus();
            } else if (key.keyCode == SWT.CR || key.keyCode == SWT.KEYPAD_CR) {
                acceptFilter();
            }
        });
    }

    /** Turns on the keys that all such editors have, and Ctrl+F among them. */
    protected final void activateKeys() {
        getSite().getService(IContextService.class).activateContext(ReportEditor.ID + ".context");
        bind("filter", Actions.push("", null, () -> {
            filter.setFocus();
            filter.selectAll();
        }));
    }

    /** Makes the action the handler of org.pathline.ui.COMMAND while the editor is active. */
    public final void bind(String command, IAction action) {
        action.setActionDefinitionId(Activator.ID + "." + command);
        getSite().getService(IHandlerService.class).activateHandler(action.getActionDefinitionId(),
                new ActionHandler(action));
    }

    /** Brings a page to the front. The groups of tools get separators between them. */
    protected final void showPage(Tab tab, Control page, List<List<? extends IAction>> toolGroups) {
        if (stack.topControl == page) {
            return;
        }
        stack.topControl = page;
        body.layout();
        tabs.select(tab);
        tools.removeAll();
        for (List<? extends IAction> group : toolGroups) {
            tools.add(new Separator());
            group.forEach(tools::add);
        }
        tools.update(true);
        tabs.getParent().layout();
    }

    /** Null before the first is shown. */
    protected final Control frontPage() {
        return stack.topControl;
    }

    /** The parent of the pages. */
    public final Composite body() {
        return body;
    }

    public final String filter() {
        return filter.getText().strip();
    }

    protected final void showFilter(String text, String hint) {
        filter.setMessage(hint);
        if (!filter().equals(text)) {
            filter.setText(text);
        }
    }

    final TabStrip tabs() {
        return tabs;
    }

    @Override
    public final boolean isDirty() {
        return false;
    }

    @Override
    public final boolean isSaveAsAllowed() {
        return false;
    }

    @Override
    public final void doSave(IProgressMonitor monitor) {
        // What it shows never changes.
    }

    @Override
    public final void doSaveAs() {
        // See isSaveAsAllowed.
    }
}
