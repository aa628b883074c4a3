package org.pathline.tests;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A program on loopback that stands for a board. It ends with the test. */
final class Server implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;

    Server(Map<String, String> environment, Object... words) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Arrays.stream(words).map(String::valueOf).toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        process = builder.start();
        output = process.inputReader();
    }

    /** A module of tests/support. */
    static Server python(String module, Object... arguments) throws IOException {
        return new Server(
                Map.of("PYTHONPATH", Programs.ROOT.resolve("tests").toString(), "PYTHONDONTWRITEBYTECODE", "1"),
                Stream.concat(Stream.of("/usr/bin/python3", "-m", "support." + module), Arrays.stream(arguments))
                        .toArray());
    }

    /** The words of the next line that it prints. */
    String[] said() throws IOException {
        return Objects.requireNonNull(output.readLine(), "The server has ended").split(" ");
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
