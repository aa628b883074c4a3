package org.pathline.ui.internal.data;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.pathline.core.Abilities;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.ChosenEvent;
import org.pathline.core.CounterList;
import org.pathline.core.Row;
import org.pathline.core.StreamlineFiles;
import org.pathline.core.Table;
import org.pathline.core.Target;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;

/** Chooses the events to collect from those of the live target. A dialog or a launch tab holds it. */
public final class CountersEditor extends SettingsEditor {
    private record Offer(CounterList counters, Table snippets) {
    }

    private final Inquiry inquiry = new Inquiry(this);
    private final SettingsFiles files = new SettingsFiles(this, StreamlineFiles.Kind.CONFIGURATION, this::settings);
    private final Runnable onChange;
    private final Hint status;
    private final Hint description;
    private final AvailableEvents available;
    private final CollectedEvents collected;
    private final Button add;
    private final Button remove;
    private Button presets;
    private CaptureSettings shown = CaptureSettings.DEFAULT;
    private CaptureSettings askedOf;
    private Offer offer = new Offer(CounterList.EMPTY, Table.EMPTY);

    public CountersEditor(Composite parent, Runnable onChange) {
        super(parent);
        this.onChange = onChange;
        GridLayoutFactory.fillDefaults().numColumns(3).spacing(8, 8).applyTo(this);
        Composite left = side(Messages.get("counters.available"));
        available = new AvailableEvents(left, this::add, this::describe);
        description = new Hint(left);
        ((GridData) description.getLayoutData()).heightHint = 36;
        Composite between = Fields.group(this, 1);
        GridDataFactory.swtDefaults().align(SWT.CENTER, SWT.BEGINNING).indent(0, 130).applyTo(between);
        add = Fields.button(between, Messages.get("counters.add"), available::addSelected);
        collected = new CollectedEvents(side(Messages.get("counters.collected")), this::changed, this::enable);
        remove = Fields.button(between, Messages.get("counters.remove"), collected::removeSelected);
        Composite footer = Fields.group(this, 5);
        GridDataFactory.fillDefaults().span(3, 1).applyTo(footer);
        status = new Hint(footer);
        ((GridData) status.getLayoutData()).verticalAlignment = SWT.CENTER;
        createButtons(footer);
        // A launch tab that nobody looks at must not log in to a board.
        status.addListener(SWT.Paint, event -> {
            if (!shown.connection().equals(askedOf)) {
                askedOf = shown.connection();
                getDisplay().asyncExec(this::load);
            }
        });
        show(shown);
    }

    private Composite side(String title) {
        Composite side = Fields.group(this, 1);
        GridDataFactory.fillDefaults().grab(true, true).hint(300, SWT.DEFAULT).applyTo(side);
        Label heading = new Label(side, SWT.NONE);
        heading.setText(title);
        heading.setFont(Palette.bold());
        return side;
    }

    private void createButtons(Composite footer) {
        Fields.button(footer, Messages.get("counters.reload"), this::load);
        presets = Fields.menuButton(footer, Messages.get("counters.presets"),
                menu -> offer.snippets().stream().map(this::preset)
                        .sorted(Comparator.comparing(action -> !action.isEnabled())).forEach(menu::add));
        files.addImportButton(footer, event -> offer.counters().size() == 0 || offer.counters().offers(event),
                loaded -> {
                    show(loaded);
                    changed();
                });
        files.addExportButton(footer, () -> "counters");
    }

    /** Adds the counters that a ready-made chart needs. */
    private Action preset(Row snippet) {
        List<String> needs = List.of(snippet.text("needs").split(" "));
        List<String> missing = needs.stream().filter(name -> offer.counters().find(name).isEmpty()).toList();
        Action action = Actions.push(Formats.withoutMnemonics(missing.isEmpty() ? snippet.text("title")
                : Messages.get("counters.presets.missing", snippet.text("title"), String.join(", ", missing))), null,
                () -> add(needs));
        action.setEnabled(missing.isEmpty());
        return action;
    }

    @Override
    public void show(CaptureSettings settings) {
        shown = settings;
        collected.show(settings.all(Key.EVENT).stream().map(ChosenEvent::of).toList());
        available.mark(collected.events());
        enable();
        status.redraw();
    }

    /** What was shown, with the edits. */
    public CaptureSettings settings() {
        return applyTo(shown);
    }

    @Override
    public CaptureSettings applyTo(CaptureSettings settings) {
        return settings.with(Key.EVENT, collected.events().stream().map(ChosenEvent::text).toList());
    }

    @Override
    public String problem() {
        return collected.events().stream().map(EventSettings::problem).filter(Objects::nonNull).findFirst()
                .orElse(null);
    }

    private void load() {
        if (isDisposed()) {
            return;
        }
        present(new Offer(CounterList.EMPTY, Table.EMPTY));
        status.show(Messages.get("target.connecting", AddressField.nameOf(shown)));
        inquiry.ask(shown, (request, cancellation) -> {
            Abilities.ask(request, cancellation);
            return new Offer(new CounterList(Target.ask(Target.Question.COUNTERS, request, cancellation)),
                    CounterList.snippets());
        }, this::present, failure -> status.show(failure.isCancellation() ? Messages.get("counters.notConnected")
                : Errors.describe(failure.getMessage(), failure.remedy(), " "), true));
    }

    private void present(Offer newOffer) {
        offer = newOffer;
        available.show(offer.counters());
        collected.show(offer.counters());
        enable();
        showStatus();
    }

    private void showStatus() {
        CounterList counters = offer.counters();
        Optional<String> crowded = counters.groups().stream()
                .filter(group -> counters.slotsLeft(group, collected.events()).orElse(0) < 0).findFirst();
        if (crowded.isPresent()) {
            String group = Formats.printable(crowded.get());
            status.show(Abilities.assumed(shown).isGatord() ? Messages.get("counters.overfull", group)
                    : Messages.get("counters.crowded", group), true);
        } else if (counters.size() > 0) {
            status.show(Messages.get("counters.listed", Formats.count(counters.size()), AddressField.nameOf(shown)));
        }
    }

    private void add(List<String> names) {
        collected.add(names);
    }

    private void describe(Optional<Row> counter) {
        description.show(counter.map(row -> Formats.cell(row, "title") + "\n" + Formats.join(Formats.cell(row, "unit"),
                row.text("class").equals("absolute") ? Messages.get("counters.level") : Messages.get("counters.total"),
                row.text("sampling").equals("yes") ? Messages.get("counters.canSample") : "",
                row.hasValue("cpus") ? Messages.get("counters.cores", Formats.cell(row, "cpus")) : "")).orElse(""));
        enable();
    }

    private void enable() {
        add.setEnabled(!available.selected().isEmpty());
        remove.setEnabled(collected.hasSelection());
        presets.setEnabled(!offer.snippets().isEmpty());
    }

    private void changed() {
        available.mark(collected.events());
        enable();
        showStatus();
        onChange.run();
    }
}
