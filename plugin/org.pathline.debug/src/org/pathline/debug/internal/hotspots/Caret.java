package org.pathline.debug.internal.hotspots;

import java.util.Optional;

import org.eclipse.core.runtime.Adapters;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.texteditor.ITextEditor;
import org.pathline.ui.internal.source.FileHeat;
import org.pathline.ui.internal.source.HeatColumn;

/** The caret of a text editor that has heat. Lines count from 1. */
record Caret(ITextEditor editor, FileHeat heat, int line) {
    static Optional<Caret> of(Object part) {
        ITextEditor editor = part instanceof IEditorPart ? Adapters.adapt(part, ITextEditor.class) : null;
        if (editor == null || editor.getSelectionProvider() == null
                || !(editor.getSelectionProvider().getSelection() instanceof ITextSelection selection)) {
            return Optional.empty();
        }
        return Optional.of(new Caret(editor, HeatColumn.heatOf(editor), selection.getStartLine() + 1));
    }

    /** The line that it was when the file was profiled. */
    int profiledLine() {
        return heat.map().origin(line);
    }

    void moveTo(int other) {
        try {
            editor.selectAndReveal(
                    editor.getDocumentProvider().getDocument(editor.getEditorInput()).getLineOffset(other - 1), 0);
        } catch (BadLocationException beyondTheEnd) {
            // The file is shorter than the one that was built.
        }
    }
}
