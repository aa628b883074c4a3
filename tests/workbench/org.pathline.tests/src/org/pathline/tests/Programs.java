package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Runs other programs, and knows where the project's are. */
final class Programs {
    static final Path ROOT = Path.of(Runner.argument("-root"));
    static final Path BUILD = Path.of(Runner.argument("-build"));
    static final Path PATHLINE = BUILD.resolve("bin/pathline");
    static final Path DEMO = BUILD.resolve("bin/pathline-demo");

    private Programs() {
    }

    /** Returns the output of a program that succeeds. */
    static String run(Object... words) {
        return runIn(Path.of("."), words);
    }

    static String runIn(Path folder, Object... words) {
        List<String> command = Arrays.stream(words).map(String::valueOf).toList();
        try {
            Process process = new ProcessBuilder(command).directory(folder.toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertEquals(command.toString(), 0, process.waitFor());
            return output;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Some columns of what "pathline report" prints, a row a line, with spaces between the cells. */
    static List<String> report(Path report, String options, String... columns) {
        List<Object> words = new ArrayList<>(List.of(PATHLINE, "report", report, "--format", "csv"));
        words.addAll(List.of(options.split(" ")));
        List<List<String>> rows = run(words.toArray()).lines().map(line -> List.of(line.split(",", -1))).toList();
        return rows.stream().skip(1)
                .map(row -> Arrays.stream(columns).map(column -> row.get(rows.get(0).indexOf(column)))
                        .collect(Collectors.joining(" ")))
                .toList();
    }
}
