package org.pathline.ui.internal.data;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

import org.pathline.core.PathlineException;
import org.pathline.core.internal.Native;
import org.pathline.ui.internal.Messages;

/** Shows the questions of ssh and sudo as dialogs, while it is open. native/target/askpass.h has the protocol. */
public final class Questions implements AutoCloseable {
    private static final int LONGEST_MESSAGE = 16 * 1024;
    /** By target and question. They are never written to the disk. */
    private static final Map<List<String>, String> REMEMBERED = new ConcurrentHashMap<>();

    private final String target;
    private final Runnable giveUp;
    private final Set<List<String>> asked = new HashSet<>();
    private Path folder;
    private ServerSocketChannel server;
    private boolean isRefused;

    /** Not on the user interface's thread. */
    public Questions(String target) throws PathlineException {
        this(target, null);
    }

    /** After a refusal ssh would try an empty password. {@code giveUp} must end it before that. */
    public Questions(String target, Runnable giveUp) throws PathlineException {
        this.target = target;
        this.giveUp = giveUp;
        Path pathline = Path.of(Native.get().program());
        try {
            folder = Files.createTempDirectory("pathline-");
            Files.createSymbolicLink(program(), pathline);
            server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
            server.bind(UnixDomainSocketAddress.of(folder.resolve("questions")));
        } catch (IOException e) {
            close();
            throw new PathlineException(PathlineException.Code.SYSTEM, Messages.get("ask.noSocket", e),
                    Messages.get("ask.noSocket.remedy"));
        }
        Thread listener = new Thread(this::listen, Messages.get("ask.password.title"));
        listener.setDaemon(true);
        listener.start();
    }

    /** For SSH_ASKPASS. */
    public Path program() {
        return folder.resolve("pathline-askpass");
    }

    private void listen() {
        while (server.isOpen()) {
            try (SocketChannel asker = server.accept()) {
                serve(asker);
            } catch (IOException expected) {
                // The asker has gone, or the socket has been closed.
            }
        }
    }

    private void serve(SocketChannel asker) throws IOException {
        ByteBuffer message = ByteBuffer.allocate(LONGEST_MESSAGE);
        String[] parts = {};
        while (parts.length < 3 && asker.read(message) > 0) {
            parts = new String(message.array(), 0, message.position(), StandardCharsets.UTF_8).split("\0", -1);
        }
        if (parts.length < 3 || isRefused) {
            return;
        }
        asker.configureBlocking(false);
        BooleanSupplier isMoot = () -> !server.isOpen() || hasGone(asker);
        Optional<String> answer = answer(parts[0], parts[1], isMoot);
        isRefused = answer.isEmpty() && !isMoot.getAsBoolean();
        asker.configureBlocking(true);
        if (answer.isPresent()) {
            asker.write(StandardCharsets.UTF_8.encode(answer.get() + "\n"));
        } else if (isRefused && giveUp != null) {
            giveUp.run();
            awaitEnd(asker, isMoot);
        }
    }

    private static void awaitEnd(SocketChannel asker, BooleanSupplier isMoot) throws IOException {
        asker.configureBlocking(false);
        while (!isMoot.getAsBoolean()) {
            java.util.concurrent.locks.LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    private static boolean hasGone(SocketChannel asker) {
        try {
            return asker.read(ByteBuffer.allocate(1)) < 0;
        } catch (IOException e) {
            return true;
        }
    }

    private Optional<String> answer(String kind, String question, BooleanSupplier isMoot) {
        if (kind.equals("none")) {
            Prompts.tell(Messages.get("ask.other.title"), question, isMoot);
            return Optional.empty();
        }
        boolean isAboutKey = question.contains("(yes/no");
        if (isAboutKey || kind.equals("confirm")) {
            return Prompts.confirm(isAboutKey ? Messages.get("ask.hostKey.title") : Messages.get("ask.other.title"),
                    question.replaceFirst(" ?\\(yes/no[^)]*\\)", ""),
                    isAboutKey ? Messages.get("ask.hostKey.yes") : Messages.get("ask.other.yes"), isMoot)
                            ? Optional.of("yes")
                            : Optional.empty();
        }
        return askSecret(question.replaceFirst("^Try again\\. ", ""), isMoot);
    }

    /** The same question twice on one connection means that the first answer was wrong. */
    private Optional<String> askSecret(String question, BooleanSupplier isMoot) {
        List<String> key = List.of(target, question);
        boolean isRepeated = !asked.add(key);
        boolean wasRemembered = REMEMBERED.containsKey(key);
        if (wasRemembered && !isRepeated) {
            return Optional.ofNullable(REMEMBERED.get(key));
        }
        REMEMBERED.remove(key);
        boolean isPassphrase = question.toLowerCase(Locale.ROOT).contains("passphrase");
        // A one-time code is not worth keeping.
        boolean isLasting = isPassphrase || question.toLowerCase(Locale.ROOT).contains("password");
        Optional<Prompts.Secret> secret = Prompts.askSecret(
                isPassphrase ? Messages.get("ask.passphrase.title")
                        : isLasting ? Messages.get("ask.password.title") : Messages.get("ask.other.title"),
                (isRepeated ? Messages.get("ask.again") + "\n\n" : "") + question,
                isLasting ? Messages.get("ask.remember") : "", wasRemembered, isMoot);
        secret.filter(Prompts.Secret::isKept).ifPresent(kept -> REMEMBERED.put(key, kept.text()));
        return secret.map(Prompts.Secret::text);
    }

    @Override
    public void close() {
        try {
            if (server != null) {
                server.close();
            }
        } catch (IOException expected) {
            // Nothing was written that could be lost.
        }
        if (folder != null) {
            Captures.deleteTree(folder);
        }
    }
}
