package org.pathline.ui.internal.source;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

import org.eclipse.core.filesystem.EFS;
import org.eclipse.core.filesystem.IFileStore;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.ui.IEditorDescriptor;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.editors.text.EditorsUI;
import org.eclipse.ui.editors.text.IEncodingSupport;
import org.eclipse.ui.ide.FileStoreEditorInput;
import org.eclipse.ui.ide.IDE;
import org.eclipse.ui.texteditor.ITextEditor;
import org.pathline.core.FileNames;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.report.Session;

/** Opens a report's source files in the workbench's own editors, at the places where their lines are now. */
public final class SourceOpener {
    private final IWorkbenchPage page;
    private final Session session;
    private final Loader loader;

    /** An editor's line, from 1. */
    public record OpenLine(ITextEditor editor, int line) {
    }

    private record Target(ProfiledFile file, int line) {
    }

    public SourceOpener(IWorkbenchPage page, Session session) {
        this.page = page;
        this.session = session;
        this.loader = session.loader(error -> Errors.show(Messages.get("source.failed"), error));
    }

    /** Opens the function's hottest line. The fallback shows what the report has, if no editor can. */
    public void open(FunctionRef function, Runnable fallback) {
        open(Hotspot.of(session, function), true, opened -> {}, file -> fallback.run());
    }

    public void open(String file, int line, Runnable fallback) {
        open(new Hotspot(session, null, file, line), true, opened -> {}, missing -> fallback.run());
    }

    /** {@code onMissing} gets the file that is not on this machine, or an empty name if the report knows of none. */
    public void open(Hotspot spot, boolean takesFocus, Consumer<OpenLine> onOpen, Consumer<String> onMissing) {
        loader.load(queries -> locate(queries, spot), target -> {
            if (target.isEmpty() || !target.get().file().canBeOpened()) {
                onMissing.accept(target.map(each -> each.file().name()).orElse(""));
            } else {
                show(target.get(), takesFocus).ifPresent(onOpen);
            }
        });
    }

    private static Optional<Target> locate(Queries queries, Hotspot spot) throws PathlineException {
        if (!spot.file().isEmpty()) {
            return ProfiledFile.read(queries, spot.file()).map(file -> new Target(file, spot.line()));
        }
        Optional<Row> row = spot.function() == null ? Optional.empty()
                : queries.find(spot.function()).filter(each -> each.hasValue("hot_file"));
        return row.isEmpty() ? Optional.empty()
                : ProfiledFile.read(queries, row.get().text("hot_file"))
                        .map(file -> new Target(file, (int) row.get().integer("hot_line")));
    }

    /** A file of the workspace has the encoding that its project says. Nobody has said that of any other. */
    private static void readAsLatin1IfNeedBe(ITextEditor editor, ProfiledFile file) {
        IEncodingSupport encoding = editor.getAdapter(IEncodingSupport.class);
        Predicate<String> isGarbled = text -> text.indexOf('\ufffd') >= 0;
        if (encoding != null && editor.getEditorInput() instanceof FileStoreEditorInput && !editor.isDirty()
                && isGarbled.test(editor.getDocumentProvider().getDocument(editor.getEditorInput()).get())
                && file.text().stream().noneMatch(isGarbled)) {
            encoding.setEncoding(StandardCharsets.ISO_8859_1.name());
        }
    }

    private Optional<OpenLine> show(Target target, boolean takesFocus) {
        try {
            Path path = Path.of(FileNames.check(target.file().found())).toAbsolutePath();
            IFileStore store = EFS.getLocalFileSystem().fromLocalFile(path.toFile());
            IEditorDescriptor preferred = IDE.getEditorDescriptorForFileStore(store, false);
            // An editor outside the workbench could show neither the line nor its heat.
            String id = preferred.isInternal() ? preferred.getId() : EditorsUI.DEFAULT_TEXT_EDITOR_ID;
            ITextEditor editor = Adapters.adapt(page.openEditor(Inputs.of(path), id, takesFocus), ITextEditor.class);
            if (editor == null) {
                return Optional.empty();
            }
            readAsLatin1IfNeedBe(editor, target.file());
            IDocument document = editor.getDocumentProvider().getDocument(editor.getEditorInput());
            int line = Math.min(target.file().mapTo(document.get()).nearestPlace(target.line()),
                    document.getNumberOfLines());
            editor.selectAndReveal(document.getLineOffset(line - 1), 0);
            return Optional.of(new OpenLine(editor, line));
        } catch (PathlineException e) {
            Errors.show(Messages.get("source.failed"), e);
            return Optional.empty();
        } catch (PartInitException | BadLocationException e) {
            Errors.show(Messages.get("source.failed"), e.getMessage(), "");
            return Optional.empty();
        }
    }
}
