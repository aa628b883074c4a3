package org.pathline.core;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.pathline.core.internal.Native;

/** What to record, and where. Immutable. The values are texts, which the library checks when they are used. */
public final class CaptureSettings {
    public static final CaptureSettings DEFAULT = new CaptureSettings(new EnumMap<>(Key.class));
    public static final String FILE_SUFFIX = ".plconf";

    /** The keys of docs/configurations.md. */
    public enum Key {
        TARGET, SUDO, SSH_OPTION, AGENT, COUNTER_FILE, COMMAND, ALL, PID, WAIT, CWD, ENV, USER, RATE, CALL_GRAPH,
        STACK_BYTES, EVENT, OFF_CPU, NO_KERNEL, DURATION, BUFFER, KEEP_IMAGES, IMAGE, SYSROOT, NAME;

        public String text() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }

        public static Optional<Key> of(String text) {
            return Arrays.stream(values()).filter(key -> key.text().equals(text)).findFirst();
        }
    }

    /** What is profiled. With the second and third, a command may be given too. */
    public enum Scope {
        COMMAND, PROCESSES, SYSTEM, WAIT
    }

    private final Map<Key, List<String>> values;

    private CaptureSettings(Map<Key, List<String>> values) {
        this.values = values;
    }

    /** The reverse of {@link #toLines}. */
    public static CaptureSettings ofLines(List<String> lines) {
        CaptureSettings settings = DEFAULT;
        for (String line : lines) {
            String[] parts = line.split("=", 2);
            Optional<Key> key = Key.of(parts[0]);
            if (key.isPresent() && parts.length == 2) {
                settings = settings.plus(key.get(), parts[1]);
            }
        }
        return settings;
    }

    public static CaptureSettings load(Path file) throws PathlineException {
        return ofLines(Table.take(Native.get().loadConfiguration(file.toString()), null).stream()
                .map(row -> row.text("key") + "=" + row.text("value")).toList());
    }

    public void save(Path file) throws PathlineException {
        Native.get().saveConfiguration(new CaptureRequest(this), file.toString());
    }

    /** KEY=VALUE for each value, for keeping among Eclipse's own settings. */
    public List<String> toLines() {
        return values.keySet().stream().flatMap(key -> all(key).stream().map(value -> key.text() + "=" + value))
                .toList();
    }

    String[] keysAndValues() {
        return values.keySet().stream()
                .flatMap(key -> all(key).stream().flatMap(value -> Stream.of(key.text(), value)))
                .toArray(String[]::new);
    }

    /** Empty for the default. */
    public String get(Key key) {
        return isOn(key) ? all(key).get(0) : "";
    }

    public List<String> all(Key key) {
        return values.getOrDefault(key, List.of());
    }

    public boolean isOn(Key key) {
        return values.containsKey(key);
    }

    public Scope scope() {
        if (isOn(Key.ALL)) {
            return Scope.SYSTEM;
        }
        return isOn(Key.PID) ? Scope.PROCESSES : isOn(Key.WAIT) ? Scope.WAIT : Scope.COMMAND;
    }

    public Target.Route route() {
        return Target.Route.of(get(Key.TARGET));
    }

    /** Replaces the key's values. Empty ones are left out. */
    public CaptureSettings with(Key key, List<String> given) {
        Map<Key, List<String>> changed = new EnumMap<>(values);
        changed.put(key, given.stream().filter(value -> !value.isEmpty()).toList());
        changed.remove(key, List.of());
        return new CaptureSettings(changed);
    }

    public CaptureSettings with(Key key, String... given) {
        return with(key, List.of(given));
    }

    public CaptureSettings with(Key key, boolean isOn) {
        return with(key, isOn ? "yes" : "");
    }

    public CaptureSettings plus(Key key, String value) {
        List<String> longer = new ArrayList<>(all(key));
        longer.add(value);
        return with(key, longer);
    }

    /** Takes the values of some keys from other settings. */
    public CaptureSettings with(CaptureSettings other, Collection<Key> keys) {
        CaptureSettings result = this;
        for (Key key : keys) {
            result = result.with(key, other.all(key));
        }
        return result;
    }

    /** Only what says how to reach the target. */
    public CaptureSettings connection() {
        return DEFAULT.with(this, List.of(Key.TARGET, Key.SUDO, Key.SSH_OPTION, Key.AGENT, Key.COUNTER_FILE));
    }

    /** Without what is left over from another kind of address, or from a command that is gone. */
    public CaptureSettings applicable() {
        CaptureSettings result = route() == Target.Route.SSH ? this : with(DEFAULT, List.of(Key.SSH_OPTION, Key.AGENT));
        if (route() == Target.Route.TCP || route() == Target.Route.ADB) {
            result = result.with(DEFAULT, List.of(Key.SUDO, Key.COUNTER_FILE));
        }
        return isOn(Key.COMMAND) ? result : result.with(DEFAULT, List.of(Key.CWD, Key.ENV, Key.USER));
    }

    public CaptureSettings withCommand(List<String> words) {
        return with(Key.COMMAND, words.stream().map(CaptureSettings::quote).collect(Collectors.joining(" ")));
    }

    private static String quote(String word) {
        return word.matches("[^\\s\"'\\\\#]+") ? word : '"' + word.replaceAll("[\"\\\\]", "\\\\$0") + '"';
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof CaptureSettings settings && settings.values.equals(values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return toLines().toString();
    }
}
