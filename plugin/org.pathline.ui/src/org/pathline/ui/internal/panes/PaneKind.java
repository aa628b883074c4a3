package org.pathline.ui.internal.panes;

import java.util.List;
import java.util.function.BiFunction;

import org.eclipse.swt.widgets.Composite;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Tab;
import org.pathline.ui.internal.annotations.AnnotationTracks;
import org.pathline.ui.internal.annotations.LogPane;
import org.pathline.ui.internal.timeline.Pen.Face;
import org.pathline.ui.internal.timeline.StopTracks;
import org.pathline.ui.internal.timeline.TimelinePane;

/** The tabs of the report editor, in their order. A new pane needs a line here; docs/architecture.md has more. */
public enum PaneKind implements Tab {
    TIMELINE(Messages.get("timeline.title"), Icon.TIMELINE,
            (parent, site) -> new TimelinePane(parent, site, List.of(new StopTracks(), new AnnotationTracks()))),
    CALL_PATHS(Messages.get("pane.callPaths"), Icon.CALL_PATHS, CallPathsPane::new),
    FUNCTIONS(Messages.get("pane.functions"), Icon.FUNCTIONS, FunctionsPane::new),
    CODE(Messages.get("pane.code"), Icon.CODE, CodePane::new),
    CALL_GRAPH(Messages.get("pane.callGraph"), Icon.CALL_GRAPH, CallGraphPane::new),
    STACK(Messages.get("pane.stack"), Icon.STACK, StackPane::new),
    FLAME_GRAPH(Messages.get("pane.flameGraph"), Icon.FLAME_GRAPH, FlameGraphPane::new),
    LOG(Messages.get("log.title"), Icon.LOG, LogPane::new),
    MEMORY(Messages.get("memory.title"), Icon.MEMORY, MemoryPane::new);

    private final Face face;
    private final BiFunction<Composite, PaneSite, Pane> factory;

    PaneKind(String title, Icon icon, BiFunction<Composite, PaneSite, Pane> factory) {
        face = new Face(title, icon);
        this.factory = factory;
    }

    @Override
    public Face face() {
        return face;
    }

    public Pane create(Composite parent, PaneSite site) {
        return factory.apply(parent, site);
    }
}
