package org.pathline.ui.internal.data;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

import org.eclipse.equinox.security.storage.ISecurePreferences;
import org.eclipse.equinox.security.storage.SecurePreferencesFactory;
import org.eclipse.equinox.security.storage.StorageException;
import org.pathline.ui.internal.Messages;

/**
 * The tokens of listening agents, by address: in Eclipse's secure storage, or else only until Eclipse closes. The
 * storage may ask for its master password, so nothing here runs on the user interface's thread.
 */
final class Tokens {
    private static final String NODE = "/org.pathline/tokens";
    private static final Map<String, String> KNOWN = new ConcurrentHashMap<>();

    private Tokens() {
    }

    private static Optional<ISecurePreferences> storage(boolean mayCreate) {
        return Optional.ofNullable(SecurePreferencesFactory.getDefault())
                .filter(root -> mayCreate || root.nodeExists(NODE)).map(root -> root.node(NODE));
    }

    /** Empty if there is none. */
    static String find(String address) {
        Optional<ISecurePreferences> storage = KNOWN.containsKey(address) ? Optional.empty() : storage(false);
        try {
            return storage.isPresent() ? storage.get().get(address, "") : KNOWN.getOrDefault(address, "");
        } catch (StorageException e) {
            Output.warn(Messages.get("ask.token.unread", e.getMessage()));
            return "";
        }
    }

    static Optional<String> ask(String address, boolean wasRefused, BooleanSupplier isMoot) {
        Optional<Prompts.Secret> answer = Prompts.askSecret(Messages.get("ask.token.title"),
                wasRefused ? Messages.get("ask.token.refused", address) : Messages.get("ask.token.needed", address),
                Messages.get("ask.token.keep"), true, isMoot);
        answer.ifPresent(
                secret -> keep(address, secret.text().replaceFirst("^\\s*token:", "").strip(), secret.isKept()));
        return answer.map(secret -> KNOWN.get(address));
    }

    private static void keep(String address, String token, boolean isLasting) {
        KNOWN.put(address, token);
        Optional<ISecurePreferences> storage = storage(isLasting);
        try {
            if (storage.isPresent()) {
                storage.get().remove(address);
                if (isLasting) {
                    storage.get().put(address, token, true);
                }
                storage.get().flush();
            }
        } catch (StorageException | IOException e) {
            Output.warn(Messages.get("ask.token.unsaved", e.getMessage()));
        }
    }
}
