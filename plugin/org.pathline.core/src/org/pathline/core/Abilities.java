package org.pathline.core;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import org.pathline.core.CaptureSettings.Key;

/** Which daemon serves a target, and which options it takes. The topics are those of pl_target_describe. */
public final class Abilities {
    /** Pathline's own agent, which takes every option. */
    public static final Abilities AGENT = new Abilities(Table.EMPTY);
    private static final Map<String, Abilities> LAST_SEEN = new ConcurrentHashMap<>();

    private final Table topics;

    private Abilities(Table topics) {
        this.topics = topics;
    }

    /** Connects only where a daemon listens. */
    public static Abilities ask(CaptureRequest request, Cancellation cancellation) throws PathlineException {
        Abilities abilities = new Abilities(Target.ask(Target.Question.DESCRIPTION, request, cancellation));
        LAST_SEEN.put(request.target(), abilities);
        return abilities;
    }

    /** What the target said when it was last asked, without asking again. */
    public static Optional<Abilities> lastSeen(CaptureSettings settings) {
        return Optional.ofNullable(LAST_SEEN.get(settings.get(Key.TARGET)));
    }

    /** The agent's, until the target has said otherwise. */
    public static Abilities assumed(CaptureSettings settings) {
        return lastSeen(settings).orElse(AGENT);
    }

    private String cell(String topic, String column) {
        return topics.find(row -> row.text("topic").equals(topic)).map(row -> row.text(column)).orElse("");
    }

    public boolean isGatord() {
        return cell("daemon", "value").equals("gatord");
    }

    /** Of the captures that it makes. */
    public String suffix() {
        return topics.isEmpty() ? Catalog.CAPTURE_SUFFIX : cell("ending", "value");
    }

    public boolean lacks(String topic) {
        return cell(topic, "value").equals("no");
    }

    /** Why an option is limited or lacking; otherwise empty. */
    public String note(String topic) {
        return cell(topic, "note");
    }
}
