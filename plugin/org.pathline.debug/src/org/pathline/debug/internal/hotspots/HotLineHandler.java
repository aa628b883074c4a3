package org.pathline.debug.internal.hotspots;

import java.util.List;

import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.ui.handlers.HandlerUtil;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.ui.internal.source.ActiveReport;

/** Moves an editor's caret to the next colder or hotter line, and round again at the end. */
public final class HotLineHandler extends AbstractHandler {
    @Override
    public Object execute(ExecutionEvent event) {
        int step = event.getCommand().getId().endsWith(".nextHotLine") ? 1 : -1;
        Caret.of(HandlerUtil.getActiveEditor(event)).ifPresent(caret -> {
            List<Integer> lines = caret.heat().hotLines();
            if (lines.isEmpty()) {
                DebugBundle.remark(caret.editor(), Messages.get("heat.none"));
                return;
            }
            int now = lines.indexOf(caret.line());
            int next = now < 0 ? 0 : Math.floorMod(now + step, lines.size());
            caret.moveTo(lines.get(next));
            DebugBundle.remark(caret.editor(), Messages.get("heat.rank", next + 1, lines.size()));
        });
        return null;
    }

    @Override
    public void setEnabled(Object context) {
        setBaseEnabled(ActiveReport.get().isPresent());
    }
}
