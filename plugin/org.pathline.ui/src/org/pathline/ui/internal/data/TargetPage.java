package org.pathline.ui.internal.data;

import java.io.File;
import java.util.List;
import java.util.Optional;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.Abilities;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Target;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Messages;

/** How to reach the target, and a test of what it can record. */
final class TargetPage extends OptionPage {
    private final Inquiry inquiry = new Inquiry(this);
    private final Runnable onChange;
    private final AddressField address;
    private final Button test;
    private final Hint route;
    private final Text sshOptions;
    private final Text agent;
    private final Button sudo;
    private final Text counterFile;
    private final Findings findings;
    private CaptureSettings connection;

    TargetPage(Composite parent, Runnable onChange) {
        super(parent, onChange);
        this.onChange = onChange;
        fields.label(Messages.get("target.address"));
        address = new AddressField(this, onChange);
        bind(Key.TARGET, address.combo(), values -> address.show(String.join("", values)),
                () -> List.of(address.text()));
        Composite buttons = Fields.group(this, 2);
        Fields.button(buttons, Messages.get("browse.button"), address::browse);
        test = Fields.button(buttons, Messages.get("target.test"), this::test);
        GridDataFactory.fillDefaults().grab(true, false).hint(90, SWT.DEFAULT).applyTo(test);
        route = hint();
        sshOptions = bind(Key.SSH_OPTION, fields.lines(Messages.get("target.sshOptions"), 38));
        sshOptions.setToolTipText(Messages.get("target.sshOptions.help"));
        agent = bind(Key.AGENT, fields.text(Messages.get("target.agent"), "", Messages.get("target.agent.hint")));
        counterFile = bind(Key.COUNTER_FILE, fields.path(Messages.get("target.counterFile"), "", false));
        counterFile.setMessage(Messages.get("target.counterFile.hint"));
        sudo = bind(Key.SUDO, fields.check(Messages.get("target.sudo")), true);
        findings = new Findings(this);
    }

    @Override
    void adapt(CaptureSettings settings) {
        Target.Route kind = settings.route();
        boolean startsAgent = kind == Target.Route.LOCAL || kind == Target.Route.SSH;
        Optional<Abilities> daemon = Abilities.lastSeen(settings).filter(any -> !startsAgent);
        route.show(daemon.isPresent()
                ? daemon.get().isGatord() ? Messages.get("target.route.gatord") : Messages.get("target.route.agent")
                : switch (kind) {
                    case LOCAL -> Messages.get("target.route.local");
                    case SSH -> Messages.get("target.route.ssh");
                    case ADB -> Messages.get("target.route.adb");
                    case TCP -> Messages.get("target.route.tcp");
                });
        showRow(sshOptions, kind == Target.Route.SSH);
        showRow(agent, kind == Target.Route.SSH);
        showRow(counterFile, startsAgent);
        showRow(sudo, startsAgent);
        CaptureSettings now = applyTo(CaptureSettings.DEFAULT);
        if (!now.equals(connection)) {
            connection = now;
            stopTest();
        }
    }

    private void stopTest() {
        inquiry.cancel();
        test.setText(Messages.get("target.test"));
        findings.say(Messages.get("target.untested"));
    }

    private void test() {
        if (inquiry.isOpen()) {
            stopTest();
            return;
        }
        test.setText(Messages.get("target.test.cancel"));
        findings.say(Messages.get("target.connecting", AddressField.nameOf(connection)));
        inquiry.ask(connection, (request, cancellation) -> {
            Abilities.ask(request, cancellation);
            return Target.ask(Target.Question.CHECK, request, cancellation);
        },
                table -> {
                    stopTest();
                    findings.show(table);
                    NextCapture.remember(Key.TARGET, connection.get(Key.TARGET));
                    onChange.run();
                }, failure -> {
                    stopTest();
                    if (!failure.isCancellation()) {
                        findings.show(failure);
                    }
                });
    }

    @Override
    String problem(CaptureSettings settings) {
        if (settings.get(Key.TARGET).matches(".*\\s.*")) {
            return Messages.get("target.badAddress");
        }
        if (!settings.all(Key.SSH_OPTION).stream().allMatch(option -> option.matches("\\w+[ =].+"))) {
            return Messages.get("target.badSshOption");
        }
        return settings.isOn(Key.COUNTER_FILE) && !new File(settings.get(Key.COUNTER_FILE)).isFile()
                ? Messages.get("target.noCounterFile")
                : null;
    }
}
