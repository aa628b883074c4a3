package org.pathline.ui.internal;

import java.util.function.Function;
import java.util.function.IntBinaryOperator;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.jface.util.IPropertyChangeListener;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Font;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.themes.ITheme;
import org.eclipse.ui.themes.IThemeManager;

/** The colours of the current theme: those that plugin.xml declares, and blends of them. */
public final class Palette {
    private static final String PREFIX = Activator.ID + ".";
    private static final double DARK_BELOW = 0.5;

    private final ITheme theme = PlatformUI.getWorkbench().getThemeManager().getCurrentTheme();

    /** Calls back, for as long as the control lives, when colours or fonts change. */
    public static void follow(Control control, Runnable onChange) {
        IThemeManager themes = PlatformUI.getWorkbench().getThemeManager();
        IPropertyChangeListener listener = event -> Activator.later(() -> {
            if (!control.isDisposed()) {
                onChange.run();
            }
        });
        themes.addPropertyChangeListener(listener);
        control.addListener(SWT.Dispose, event -> themes.removePropertyChangeListener(listener));
    }

    /** Gives controls one of Pathline's colours as their background, in place of what the style sheet says. */
    public static void paintWith(Function<Palette, Color> color, Control... controls) {
        for (Control control : controls) {
            control.setData("org.eclipse.e4.ui.css.disabled", true);
            Runnable apply = () -> control.setBackground(color.apply(new Palette()));
            apply.run();
            follow(control, apply);
        }
    }

    /** Goes from {@code from} at 0 to {@code to} at 1. */
    public static Color blend(Color from, Color to, double amount) {
        double share = Math.max(0, Math.min(1, amount));
        IntBinaryOperator mix = (start, end) -> (int) Math.round(start + (end - start) * share);
        return new Color(mix.applyAsInt(from.getRed(), to.getRed()), mix.applyAsInt(from.getGreen(), to.getGreen()),
                mix.applyAsInt(from.getBlue(), to.getBlue()));
    }

    public static Font bold() {
        return JFaceResources.getFontRegistry().getBold(JFaceResources.DEFAULT_FONT);
    }

    public static Font italic() {
        return JFaceResources.getFontRegistry().getItalic(JFaceResources.DEFAULT_FONT);
    }

    private Color declared(String name) {
        return theme.getColorRegistry().get(PREFIX + name);
    }

    public Font codeFont() {
        return theme.getFontRegistry().get(PREFIX + "codeFont");
    }

    public boolean isDark() {
        return surface().getRGB().getHSB()[2] < DARK_BELOW;
    }

    public Color surface() {
        return declared("surface");
    }

    public Color text() {
        return declared("text");
    }

    /** Of selections, links and total cost. */
    public Color accent() {
        return declared("accent");
    }

    /** Of self cost. */
    public Color hot() {
        return declared("hot");
    }

    public Color warm() {
        return declared("warm");
    }

    /** Of what a search found. */
    public Color match() {
        return declared("match");
    }

    public Color keyword() {
        return declared("keyword");
    }

    public Color comment() {
        return declared("comment");
    }

    public Color literal() {
        return declared("literal");
    }

    public Color muted() {
        return blend(surface(), text(), 0.64);
    }

    public Color line() {
        return blend(surface(), text(), 0.15);
    }

    /** Behind headers and captions. */
    public Color band() {
        return blend(surface(), text(), 0.045);
    }

    /** {@link #text} or {@link #surface}, whichever reads better on the background. */
    public Color textOn(Color background) {
        double level = luminance(background);
        return Math.abs(level - luminance(text())) > Math.abs(level - luminance(surface())) ? text() : surface();
    }

    private static double luminance(Color color) {
        return 0.3 * color.getRed() + 0.59 * color.getGreen() + 0.11 * color.getBlue();
    }

    public Color tint(Color color, double amount) {
        return blend(surface(), color, amount);
    }

    /** A background for heat from 0 to 1, on which {@link #text} stays readable. */
    public Color heat(double heat) {
        double strength = Math.sqrt(heat);
        return tint(blend(warm(), hot(), strength), 0.14 + strength * (isDark() ? 0.5 : 0.56));
    }
}
