package org.pathline.ui.internal.timeline;

import java.util.stream.Stream;

import org.pathline.core.Row;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Names;

/** Puts the rows of the view "waits" into words. */
final class Waits {
    private Waits() {
    }

    static Span spanOf(Row wait) {
        return Span.ofSeconds(wait.real("time"), wait.real("duration"));
    }

    /** Nothing that the program did ended it. */
    static boolean isEndless(Row wait) {
        return !wait.flag("is_over") || wait.text("waker").equals("[exit]");
    }

    static String place(Row wait) {
        return place(wait, "");
    }

    private static String place(Row wait, String prefix) {
        String call = brief(Formats.cell(wait, prefix + "call"));
        String function = brief(Formats.cell(wait, prefix + "function"));
        return call.isEmpty() ? function : Messages.get("threads.callIn", call, function);
    }

    private static String brief(String name) {
        return name.substring(0, Names.parametersAt(name));
    }

    /** How it ended, if that is known. */
    static String ending(Row wait, boolean isLive) {
        if (isEndless(wait)) {
            // An idle thread is blocked to the end as well, which is no cause for alarm.
            return isLive ? Messages.get("threads.stillBlocked")
                    : wait.flag("is_lock") ? Messages.get("threads.neverWoken") : Messages.get("threads.untilEnd");
        }
        if (wait.text("waker").equals("[interrupt]")) {
            return Messages.get("threads.byInterrupt");
        }
        return wait.hasValue("waker") ? Messages.get("threads.wokenBy", Formats.cell(wait, "waker")) : "";
    }

    /** From the fullest to the shortest. */
    static Stream<String> labels(Row wait, boolean isLive) {
        String place = wait.hasValue("function") ? place(wait) : Messages.get("threads.blocked");
        String ending = ending(wait, isLive);
        String within = wait.hasValue("function")
                ? Messages.get("threads.callIn", "", brief(Formats.cell(wait, "function"))).strip()
                : "";
        return Stream.of(join(place, ending, Units.duration(spanOf(wait).lengthNs())), join(place, ending),
                isEndless(wait) ? join(within, ending) : place, within);
    }

    private static String join(String... parts) {
        return Formats.join(parts).replace(Formats.DOT, " \u00b7 ");
    }

    static Card describe(Card card, Row wait, boolean isLive) {
        card.add(Messages.get("threads.blockedFor"), Units.duration(spanOf(wait).lengthNs()));
        if (wait.hasValue("function")) {
            card.add(Messages.get("threads.in"), Formats.join(place(wait), Formats.location(wait, "file", "line")));
        }
        if (!ending(wait, isLive).isEmpty()) {
            card.add(Errors.sentence(ending(wait, isLive)).replaceFirst("\\.$", ""),
                    Formats.join(place(wait, "waker_"), Formats.location(wait, "waker_file", "waker_line")));
        }
        if (wait.hasValue("woken") && !isEndless(wait)) {
            card.add(Messages.get("threads.thenWaited"),
                    Units.duration(spanOf(wait).toNs() - wait.real("woken") * 1e9));
        }
        if (wait.real("known_percent") < 100) {
            card.add(Messages.get("chart.known"), Formats.percent(wait.real("known_percent")));
        }
        return wait.hasValue("function") ? card : card.add(Messages.get("threads.needsOffCpu"), "");
    }
}
