package org.pathline.ui.internal.data;

import java.util.function.Consumer;
import java.util.function.Function;

import org.eclipse.jface.viewers.IBaseLabelProvider;
import org.eclipse.jface.viewers.StyledCellLabelProvider;
import org.eclipse.jface.viewers.StyledString;
import org.eclipse.jface.viewers.ViewerCell;
import org.eclipse.swt.graphics.TextStyle;
import org.pathline.ui.internal.Palette;

/** The theme's colours, for the labels of trees and tables. */
final class Styles {
    static final StyledString.Styler PLAIN = of(style -> style.foreground = new Palette().text());
    static final StyledString.Styler MUTED = of(style -> style.foreground = new Palette().muted());
    static final StyledString.Styler ACCENT = of(style -> style.foreground = new Palette().accent());
    static final StyledString.Styler HOT = of(style -> style.foreground = new Palette().hot());
    static final StyledString.Styler BOLD = of(style -> style.font = Palette.bold());

    private Styles() {
    }

    static <T> IBaseLabelProvider labels(Class<T> type, Function<T, StyledString> labeller) {
        return new StyledCellLabelProvider() {
            @Override
            public void update(ViewerCell cell) {
                StyledString label = labeller.apply(type.cast(cell.getElement()));
                cell.setText(label.getString());
                cell.setStyleRanges(label.getStyleRanges());
            }
        };
    }

    private static StyledString.Styler of(Consumer<TextStyle> change) {
        return new StyledString.Styler() {
            @Override
            public void applyStyles(TextStyle style) {
                change.accept(style);
            }
        };
    }
}
