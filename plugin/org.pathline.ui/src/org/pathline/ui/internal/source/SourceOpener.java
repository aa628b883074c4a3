package org.pathline.ui.internal.source;

import java.io.File;
import java.nio.file.Path;
import java.util.Optional;

import org.eclipse.core.filesystem.EFS;
import org.eclipse.core.filesystem.IFileStore;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.ui.IEditorDescriptor;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.editors.text.EditorsUI;
import org.eclipse.ui.ide.IDE;
import org.eclipse.ui.texteditor.ITextEditor;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.report.Session;

/** Opens a report's source files in the workbench's own editors. */
public final class SourceOpener {
    private final IWorkbenchPage page;
    private final Loader loader;

    /** A line, and where its file is on this machine: empty if nowhere. */
    private record Target(String file, int line, String found, boolean isKept) {
    }

    public SourceOpener(IWorkbenchPage page, Session session) {
        this.page = page;
        this.loader = session.loader(error -> Errors.show(Messages.get("source.failed"), error));
    }

    /** Opens the function's hottest line. The fallback shows what the report has, if no editor can. */
    public void open(FunctionRef function, Runnable fallback) {
        loader.load(queries -> {
            Optional<Row> row = queries.find(function).filter(each -> each.hasValue("hot_file"));
            return row.isEmpty() ? null
                    : locate(queries, row.get().text("hot_file"), (int) row.get().integer("hot_line"));
        }, target -> show(target, fallback));
    }

    public void open(String file, int line, Runnable fallback) {
        loader.load(queries -> locate(queries, file, line), target -> show(target, fallback));
    }

    private static Target locate(Queries queries, String file, int line) throws PathlineException {
        return queries.run(queries.of(View.FILES).file(file)).stream().findFirst()
                .map(row -> new Target(file, line, row.text("found"), row.flag("is_kept"))).orElse(null);
    }

    private void show(Target target, Runnable fallback) {
        if (target == null || target.found().isEmpty()) {
            fallback.run();
            return;
        }
        try {
            IFileStore store = EFS.getLocalFileSystem().fromLocalFile(new File(target.found()));
            IEditorDescriptor preferred = IDE.getEditorDescriptorForFileStore(store, false);
            // An editor outside the workbench could show neither the line nor its heat.
            String id = preferred.isInternal() ? preferred.getId() : EditorsUI.DEFAULT_TEXT_EDITOR_ID;
            IEditorPart part = page.openEditor(Inputs.of(Path.of(target.found()).toAbsolutePath()), id);
            ITextEditor editor = Adapters.adapt(part, ITextEditor.class);
            if (editor != null) {
                IDocument document = editor.getDocumentProvider().getDocument(editor.getEditorInput());
                int index = Math.max(0, Math.min(target.line(), document.getNumberOfLines()) - 1);
                editor.selectAndReveal(document.getLineOffset(index), 0);
            }
        } catch (PartInitException | BadLocationException e) {
            Errors.show(Messages.get("source.failed"), e.getMessage(), "");
        }
    }

}
