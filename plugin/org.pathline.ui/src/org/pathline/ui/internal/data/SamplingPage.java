package org.pathline.ui.internal.data;

import java.util.List;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.Abilities;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Messages;

/** How often samples are taken, what they hold, and when the capture ends. */
final class SamplingPage extends OptionPage {
    private final Combo stacks;
    private final Text stackBytes;
    private final Text duration;

    SamplingPage(Composite parent, Runnable onChange) {
        super(parent, onChange);
        choose(Key.RATE, Messages.get("options.rate"), SWT.DROP_DOWN, "normal",
                new Choice("none", Messages.get("options.rate.none")),
                new Choice("low", Messages.get("options.rate.low")),
                new Choice("normal", Messages.get("options.rate.normal")),
                new Choice("high", Messages.get("options.rate.high")))
                .setToolTipText(Messages.get("options.badRate"));
        note(Key.RATE);
        stacks = choose(Key.CALL_GRAPH, Messages.get("options.stacks"), SWT.READ_ONLY, "dwarf",
                new Choice("dwarf", Messages.get("options.stacks.dwarf")),
                new Choice("fp", Messages.get("options.stacks.fp")),
                new Choice("none", Messages.get("options.stacks.none")));
        note(Key.CALL_GRAPH, "dwarf");
        stackBytes = bind(Key.STACK_BYTES,
                fields.text(Messages.get("options.stackBytes"), "", Messages.get("options.stackBytes.hint")));
        bind(Key.NO_KERNEL, fields.check(Messages.get("options.kernel")), false);
        note(Key.NO_KERNEL);
        bind(Key.OFF_CPU, fields.check(Messages.get("options.offCpu")), true);
        note(Key.OFF_CPU);
        duration = fields.text(Messages.get("options.duration"), "", Messages.get("options.duration.hint"));
        bind(Key.DURATION, duration, values -> duration.setText(String.join("", values)),
                () -> List.of(FormDialog.parseTime(duration.getText()).map(FormDialog::formatTime).orElse("")));
        choose(Key.BUFFER, Messages.get("options.buffer"), SWT.DROP_DOWN, "streaming",
                new Choice("streaming", Messages.get("options.buffer.streaming")),
                new Choice("small", Messages.get("options.buffer.small")),
                new Choice("normal", Messages.get("options.buffer.normal")),
                new Choice("large", Messages.get("options.buffer.large")))
                .setToolTipText(Messages.get("options.badBuffer"));
        hint().show(Messages.get("options.buffer.help"));
        bind(Key.NAME, fields.text(Messages.get("options.name"), "", Messages.get("options.name.hint")));
    }

    @Override
    void adapt(CaptureSettings settings) {
        boolean copiesStacks = !Abilities.assumed(settings).lacks("dwarf");
        String usual = copiesStacks ? Messages.get("options.stacks.dwarf") : Messages.get("options.stacks.gatord");
        if (!stacks.getItem(0).equals(usual)) {
            int chosen = stacks.getSelectionIndex();
            stacks.setItem(0, usual);
            stacks.select(chosen);
        }
        showRow(stackBytes, copiesStacks && !settings.isOn(Key.CALL_GRAPH));
    }

    @Override
    String problem(CaptureSettings settings) {
        if (!isGood(settings.get(Key.RATE), "none|low|normal|high", 1, 100_000)) {
            return Messages.get("options.badRate");
        }
        if (!isGood(settings.get(Key.STACK_BYTES), "", 64, 65_528)) {
            return Messages.get("options.badStackBytes");
        }
        if (!isGood(settings.get(Key.BUFFER), "streaming|small|normal|large", 1, 2048)) {
            return Messages.get("options.badBuffer");
        }
        if (!Captures.isGoodName(settings.get(Key.NAME)) && settings.isOn(Key.NAME)) {
            return Messages.get("options.badName");
        }
        return FormDialog.parseTime(duration.getText()).isEmpty() ? Messages.get("dialog.badTime") : null;
    }
}
