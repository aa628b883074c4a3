package org.pathline.ui.internal.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.Abilities;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.Fields;

/** One tab of the capture options: fields, each of which stands for a key of the settings. */
abstract class OptionPage extends Composite {
    /** A value of a key, and what the user reads in its place. */
    record Choice(String value, String label) {
    }

    private record Binding(Control control, Consumer<List<String>> show, Supplier<List<String>> read) {
    }

    /** What the daemon says about an option, below its field. */
    private record Note(Key key, String topic, Hint hint) {
    }

    protected final Fields fields;
    private final List<Note> notes = new ArrayList<>();
    private final Map<Key, Binding> bindings = new EnumMap<>(Key.class);

    OptionPage(Composite parent, Runnable onChange) {
        super(parent, SWT.NONE);
        setData("org.eclipse.e4.ui.css.CssClassName", "pathline-page");
        Fields.layOut(this);
        fields = new Fields(this, onChange);
    }

    /** What is wrong with this page's part of the settings, or null. */
    abstract String problem(CaptureSettings settings);

    /** Shows the fields that apply to the settings as they are now. */
    void adapt(CaptureSettings settings) {
    }

    /** Explains the daemon's limits. A field that it lacks is disabled once it is at its default. */
    final void explain(CaptureSettings settings) {
        Abilities abilities = Abilities.assumed(settings);
        for (Note note : notes) {
            Control field = bindings.get(note.key()).control();
            boolean isLacking = note.topic().equals(note.key().text()) && abilities.lacks(note.topic());
            field.setEnabled(!isLacking || settings.isOn(note.key()) || field.isFocusControl());
            note.hint().show(Hint.sentence(abilities.note(note.topic())), isLacking && settings.isOn(note.key()));
            showRow(note.hint(), field.getVisible() && !abilities.note(note.topic()).isEmpty());
        }
    }

    /** Makes room below the key's field for what the daemon says about a topic. */
    protected final void note(Key key, String topic) {
        notes.add(new Note(key, topic, hint()));
    }

    protected final void note(Key key) {
        note(key, key.text());
    }

    void show(CaptureSettings settings) {
        bindings.forEach((key, binding) -> binding.show().accept(settings.all(key)));
    }

    /** A field that is hidden does not apply, and gives the default. */
    CaptureSettings applyTo(CaptureSettings settings) {
        CaptureSettings result = settings;
        for (Map.Entry<Key, Binding> each : bindings.entrySet()) {
            Binding binding = each.getValue();
            result = result.with(each.getKey(), binding.control().getVisible() ? binding.read().get() : List.of());
        }
        return result;
    }

    protected final <T extends Control> T bind(Key key, T control, Consumer<List<String>> show,
            Supplier<List<String>> read) {
        control.setData("id", key.text());
        bindings.put(key, new Binding(control, show, read));
        return control;
    }

    protected final Text bind(Key key, Text text) {
        boolean isList = (text.getStyle() & SWT.MULTI) != 0;
        return bind(key, text, values -> text.setText(String.join(isList ? "\n" : " ", values)),
                () -> text.getText().lines().map(String::strip).toList());
    }

    /** The box is ticked when the key is {@code isOn}. */
    protected final Button bind(Key key, Button box, boolean isOn) {
        return bind(key, box, values -> box.setSelection(values.isEmpty() != isOn),
                () -> box.getSelection() == isOn ? List.of("yes") : List.of());
    }

    /** The choice whose value is {@code usual} stands for the default. A unit after a typed number is dropped. */
    protected final Combo choose(Key key, String label, int style, String usual, Choice... choices) {
        Combo combo = fields.choice(label, style, Arrays.stream(choices).map(Choice::label).toArray(String[]::new));
        return bind(key, combo, values -> {
            String value = values.isEmpty() ? usual : values.get(0);
            combo.setText(
                    IntStream.range(0, choices.length).filter(index -> choices[index].value().equalsIgnoreCase(value))
                            .mapToObj(combo::getItem).findFirst().orElse(value));
        }, () -> {
            int index = combo.indexOf(combo.getText());
            String value = index >= 0 ? choices[index].value()
                    : combo.getText().strip().replaceFirst("(?i)(?<=\\d) ?(Hz|MiB)$", "");
            return value.equals(usual) ? List.of() : List.of(value);
        });
    }

    /** Shows or hides a field with its label, and with the button that may follow it. */
    protected final void showRow(Control field, boolean isShown) {
        List<Control> children = List.of(getChildren());
        int index = children.indexOf(field);
        int end = index + (((GridData) field.getLayoutData()).horizontalSpan == 1 ? 2 : 1);
        Fields.setShown(isShown, children.subList(index - 1, end).toArray(Control[]::new));
    }

    /** A line of quiet text below a field. */
    protected final Hint hint() {
        fields.label("");
        Hint hint = new Hint(this);
        ((GridData) hint.getLayoutData()).horizontalSpan = 2;
        return hint;
    }

    /** Whether the text is one of the words, or a whole number in the range. The default is always good. */
    protected static boolean isGood(String text, String words, long least, long most) {
        return text.isEmpty() || text.matches("(?i)" + words)
                || text.matches("\\d{1,9}") && Long.parseLong(text) >= least && Long.parseLong(text) <= most;
    }
}
