package org.pathline.ui.internal.data;

import java.io.File;
import java.util.List;

import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.Abilities;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Target;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Messages;

/** What is profiled, and how its command is started. */
final class ProgramPage extends OptionPage {
    private final Combo scope;
    private final Text pids;
    private final Text process;
    private final Text command;
    private final Text folder;
    private final Text environment;
    private final Hint environmentHint;
    private final Text user;

    ProgramPage(Composite parent, Runnable onChange) {
        super(parent, onChange);
        scope = fields.choice(Messages.get("options.scope"), SWT.READ_ONLY, Messages.get("options.scope.command"),
                Messages.get("options.scope.processes"), Messages.get("options.scope.system"),
                Messages.get("options.scope.wait"));
        bind(Key.ALL, scope, values -> scope.select(0),
                () -> scope() == CaptureSettings.Scope.SYSTEM ? List.of("yes") : List.of());
        note(Key.ALL, "profiles");
        pids = bind(Key.PID, fields.text(Messages.get("options.pids"), "", Messages.get("options.pids.hint")));
        note(Key.PID);
        process =
                bind(Key.WAIT, fields.text(Messages.get("options.process"), "", Messages.get("options.process.hint")));
        note(Key.WAIT);
        command = bind(Key.COMMAND, fields.text(Messages.get("options.command"), "", ""));
        ((GridData) command.getLayoutData()).horizontalSpan = 1;
        Fields.button(this, Messages.get("dialog.browse"), () -> Fields.choosePath(getShell(), false)
                .ifPresent(
                        file -> command.setText(CaptureSettings.DEFAULT.withCommand(List.of(file)).get(Key.COMMAND))));
        note(Key.COMMAND);
        folder = bind(Key.CWD, fields.path(Messages.get("options.folder"), "", true));
        folder.setMessage(Messages.get("options.folder.hint"));
        environment = bind(Key.ENV, fields.lines(Messages.get("options.environment"), 70));
        environmentHint = hint();
        environmentHint.show(Messages.get("options.environment.help"));
        user = bind(Key.USER, fields.text(Messages.get("options.user"), "", Messages.get("options.user.hint")));
    }

    private CaptureSettings.Scope scope() {
        return CaptureSettings.Scope.values()[Math.max(0, scope.getSelectionIndex())];
    }

    @Override
    void show(CaptureSettings settings) {
        super.show(settings);
        scope.select(settings.scope().ordinal());
    }

    @Override
    void adapt(CaptureSettings settings) {
        boolean isCommand = scope() == CaptureSettings.Scope.COMMAND;
        showRow(pids, scope() == CaptureSettings.Scope.PROCESSES);
        showRow(process, scope() == CaptureSettings.Scope.WAIT);
        showRow(command, scope() != CaptureSettings.Scope.WAIT);
        command.setMessage(isCommand && !Abilities.assumed(settings).isGatord() ? Messages.get("options.command.hint")
                : Messages.get("options.command.optional"));
        boolean hasCommand = isCommand || command.getVisible() && !command.getText().isBlank();
        List.of(folder, environment, environmentHint, user).forEach(field -> showRow(field, hasCommand));
    }

    @Override
    String problem(CaptureSettings settings) {
        Abilities abilities = Abilities.assumed(settings);
        String topic = List.of("command", "pid", "all", "wait").get(scope().ordinal());
        if (abilities.lacks(topic)) {
            return Hint.sentence(abilities.note(topic));
        }
        if (pids.getVisible() && !settings.get(Key.PID).matches("\\d{1,9}([\\s,]+\\d{1,9})*")) {
            return Messages.get("options.badPids");
        }
        if (process.getVisible() && !settings.isOn(Key.WAIT)) {
            return Messages.get("options.noProcess");
        }
        if (!settings.all(Key.ENV).stream().allMatch(entry -> entry.indexOf('=') > 0)) {
            return Messages.get("options.badEnvironment");
        }
        boolean isHere = settings.route() == Target.Route.LOCAL;
        return isHere && settings.isOn(Key.CWD) && !new File(settings.get(Key.CWD)).isDirectory()
                ? Messages.get("options.noFolder")
                : null;
    }
}
