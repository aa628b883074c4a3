package org.pathline.ui.internal.compare;

import java.util.List;
import java.util.function.Function;

import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Tab;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.timeline.Pen.Face;

/** One tab of the Compare editor. */
abstract class Page extends Composite {
    /** The tabs, in their order. */
    enum Kind implements Tab {
        FUNCTIONS(Messages.get("pane.functions"), Icon.FUNCTIONS, FunctionsPage::new),
        CALL_PATHS(Messages.get("pane.callPaths"), Icon.CALL_PATHS, PathsPage::new),
        LINES(Messages.get("compare.lines"), Icon.CODE, LinesPage::new),
        FLAME_GRAPH(Messages.get("pane.flameGraph"), Icon.FLAME_GRAPH, FlamePage::new),
        COUNTERS(Messages.get("compare.counters"), Icon.COUNTERS, CountersPage::new);

        private final Face face;
        private final Function<CompareEditor, Page> factory;

        Kind(String title, Icon icon, Function<CompareEditor, Page> factory) {
            face = new Face(title, icon);
            this.factory = factory;
        }

        @Override
        public Face face() {
            return face;
        }

        Page create(CompareEditor editor) {
            return factory.apply(editor);
        }
    }

    private final CompareEditor editor;

    Page(CompareEditor editor) {
        super(editor.body(), SWT.NONE);
        this.editor = editor;
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(this);
    }

    /** Queries everything again. */
    abstract void load();

    abstract List<Choice> exports();

    /** Opens the source of what is selected, if anything is. */
    abstract void openSource();

    final CompareEditor editor() {
        return editor;
    }
}
