package org.pathline.ui.internal.data;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.ChosenEvent;
import org.pathline.core.Row;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Messages;

/** How the selected event is collected: counted, sampled after a threshold, or through SPE's filters. */
final class EventSettings extends Composite {
    private static final String SPE_INTERVAL = "100000";

    /** One word of one of SPE's filters. */
    private record Term(String key, String word) {
    }

    private final Consumer<ChosenEvent> onEdit;
    private final Map<Term, Button> terms = new LinkedHashMap<>();
    private final Composite counter = Fields.group(this, 3);
    private final Composite spe = Fields.group(this, 2);
    private final Button isSampled = new Button(counter, SWT.CHECK);
    private final Text threshold = number(counter, "threshold");
    private final Label unit = new Label(counter, SWT.NONE);
    private final Hint hint = new Hint(this);
    private Text interval;
    private Text latency;
    private ChosenEvent event;
    private boolean isFilling;

    EventSettings(Composite parent, Consumer<ChosenEvent> onEdit) {
        super(parent, SWT.NONE);
        this.onEdit = onEdit;
        GridLayoutFactory.fillDefaults().spacing(0, 6).applyTo(this);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(this);
        isSampled.setText(Messages.get("counters.sample"));
        isSampled.addListener(SWT.Selection, click -> {
            threshold.setText(isSampled.getSelection() ? usualThreshold(event.name()) : "");
            threshold.setFocus();
            threshold.selectAll();
        });
        createSpe();
    }

    private void createSpe() {
        new Label(spe, SWT.NONE).setText(Messages.get("counters.spe.interval"));
        Composite row = Fields.group(spe, 2);
        interval = number(row, "interval");
        interval.setMessage(SPE_INTERVAL);
        new Label(row, SWT.NONE).setText(Messages.get("counters.spe.operations"));
        new Label(spe, SWT.NONE).setText(Messages.get("counters.spe.kinds"));
        row = Fields.group(spe, 3);
        term(row, "ops", "load", Messages.get("counters.spe.load"));
        term(row, "ops", "store", Messages.get("counters.spe.store"));
        term(row, "ops", "branch", Messages.get("counters.spe.branch"));
        new Fields(spe, this::edit).topLabel(Messages.get("counters.spe.events"));
        row = Fields.group(spe, 3);
        term(row, "events", "retired", Messages.get("counters.spe.retired"));
        term(row, "events", "l1d-miss", Messages.get("counters.spe.l1dMiss"));
        term(row, "events", "tlb-miss", Messages.get("counters.spe.tlbMiss"));
        term(row, "events", "mispredicted", Messages.get("counters.spe.mispredicted"));
        term(row, "events", "misaligned", Messages.get("counters.spe.misaligned"));
        new Label(spe, SWT.NONE).setText(Messages.get("counters.spe.latency"));
        row = Fields.group(spe, 2);
        latency = number(row, "latency");
        latency.setMessage("0");
        new Label(row, SWT.NONE).setText(Messages.get("counters.spe.cycles"));
    }

    private Text number(Composite parent, String id) {
        Text text = new Text(parent, SWT.BORDER);
        text.setData("id", id);
        GridDataFactory.swtDefaults().hint(110, SWT.DEFAULT).applyTo(text);
        text.addListener(SWT.Modify, change -> edit());
        return text;
    }

    private void term(Composite parent, String key, String word, String label) {
        Button box = new Button(parent, SWT.CHECK);
        box.setText(label);
        box.addListener(SWT.Selection, click -> edit());
        terms.put(new Term(key, word), box);
    }

    /** Roughly a thousand samples a second on a busy core, where that can be guessed. */
    private static String usualThreshold(String name) {
        if (name.matches("(?i).*(cycles|ccnt|instructions|inst_retired|-clock)")) {
            return "1000000";
        }
        return name.matches(".*(-faults|-switches|-migrations|:.*)") ? "1" : "10000";
    }

    /** What is wrong with an event, or null. */
    static String problem(ChosenEvent event) {
        if (!event.every().matches("(0*[1-9]\\d{0,17})?")) {
            return Messages.get("counters.badThreshold", event.counter());
        }
        return !event.isSpe() || OptionPage.isGood(event.speTerm("min-latency"), "", 0, 4095) ? null
                : Messages.get("counters.spe.badLatency");
    }

    /** The event may be null. Its row is absent if the target does not list it. */
    void show(ChosenEvent selected, Optional<Row> row) {
        event = selected;
        isFilling = true;
        boolean isSpe = event != null && event.isSpe();
        boolean canSample = event != null && (!event.every().isEmpty()
                || row.map(counted -> counted.text("sampling").equals("yes")).orElse(true));
        isSampled.setEnabled(canSample);
        isSampled.setSelection(canSample && !event.every().isEmpty());
        threshold.setEnabled(canSample);
        threshold.setText(canSample ? event.every() : "");
        unit.setText(row.isPresent() && row.get().text("unit").equals("s") ? Messages.get("counters.nanoseconds")
                : Messages.get("counters.events"));
        if (isSpe) {
            interval.setText(event.every());
            latency.setText(event.speTerm("min-latency"));
            terms.forEach((term, box) -> box.setSelection(words(term.key()).contains(term.word())));
        }
        hint.show(isSpe ? Messages.get("counters.spe.help")
                : event == null || canSample ? Messages.get("counters.sample.help")
                        : Messages.get("counters.onlyCounted"));
        Fields.setShown(isSpe, spe);
        Fields.setShown(!isSpe, counter);
        getParent().layout(true, true);
        isFilling = false;
    }

    private List<String> words(String key) {
        return Arrays.stream(event.speTerm(key).split("\\+")).filter(word -> !word.isEmpty()).toList();
    }

    /** Words that have no box here, from a file, are kept. */
    private String chosenWords(String key) {
        return Stream.concat(
                terms.keySet().stream().filter(term -> term.key().equals(key) && terms.get(term).getSelection())
                        .map(Term::word),
                words(key).stream().filter(word -> !terms.containsKey(new Term(key, word))))
                .collect(Collectors.joining("+"));
    }

    /** Without the separators of thousands. Anything else stays, so that it is reported. */
    private static String digitsOf(Text field) {
        String text = field.getText().strip();
        return text.matches("\\d{1,3}([,.'_\\h]\\d{3})+") ? text.replaceAll("\\D", "") : text.replaceAll("[@,/]", "?");
    }

    private void edit() {
        if (isFilling || event == null) {
            return;
        }
        if (event.isSpe()) {
            event = event.every(digitsOf(interval)).withSpeTerm("ops", chosenWords("ops"))
                    .withSpeTerm("events", chosenWords("events")).withSpeTerm("min-latency", digitsOf(latency));
        } else {
            event = event.every(digitsOf(threshold));
            isSampled.setSelection(!event.every().isEmpty());
        }
        onEdit.accept(event);
    }
}
