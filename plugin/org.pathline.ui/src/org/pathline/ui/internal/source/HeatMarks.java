package org.pathline.ui.internal.source;

import java.util.HashMap;
import java.util.Map;

import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.Position;
import org.eclipse.jface.text.source.Annotation;
import org.eclipse.jface.text.source.IAnnotationModel;
import org.eclipse.jface.text.source.IAnnotationModelExtension;
import org.pathline.ui.internal.Activator;

/** The hot lines' marks in an editor's overview ruler. */
final class HeatMarks {
    private static final String TYPE = Activator.ID + ".hotLine";

    private IAnnotationModelExtension model;
    private Annotation[] marks = {};

    void show(FileHeat heat, IDocument document, IAnnotationModel newModel) {
        clear();
        if (document == null || !(newModel instanceof IAnnotationModelExtension extension)) {
            return;
        }
        Map<Annotation, Position> wanted = new HashMap<>();
        for (int line : heat.hotLines()) {
            if (heat.isComparison() || heat.rows().get(line).real("self_percent") >= HeatPreferences.markPercent()) {
                try {
                    IRegion region = document.getLineInformation(line - 1);
                    wanted.put(new Annotation(TYPE, false, heat.describe(line)),
                            new Position(region.getOffset(), region.getLength()));
                } catch (BadLocationException beyondTheEnd) {
                    continue;
                }
            }
        }
        model = extension;
        marks = wanted.keySet().toArray(Annotation[]::new);
        model.replaceAnnotations(null, wanted);
    }

    void clear() {
        if (marks.length > 0) {
            model.replaceAnnotations(marks, Map.of());
            marks = new Annotation[0];
        }
    }
}
