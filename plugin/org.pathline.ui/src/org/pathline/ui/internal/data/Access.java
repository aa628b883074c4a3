package org.pathline.ui.internal.data;

import java.util.function.BooleanSupplier;

import org.pathline.core.CaptureRequest;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.PathlineException;
import org.pathline.core.Target;

/** Reaches a target, and asks the user for whatever that takes: a password, trust in a host's key, or a token. */
final class Access {
    /** Something that is done with a target. It is done again if the target refuses the token. */
    interface Use<T> {
        T run(CaptureRequest request) throws PathlineException;
    }

    private Access() {
    }

    /** Runs {@code giveUp}, which must end the use, if the user refuses to answer ssh or sudo. */
    static <T> T reach(CaptureSettings settings, Runnable giveUp, BooleanSupplier isCancelled, Use<T> use)
            throws PathlineException {
        String address = settings.get(Key.TARGET);
        CaptureRequest request = new CaptureRequest(settings);
        if (settings.route() == Target.Route.SSH || settings.isOn(Key.SUDO)) {
            try (Questions questions = new Questions(address, giveUp)) {
                return use.run(request.askpass(questions.program()));
            }
        }
        String token = settings.route() == Target.Route.LOCAL ? "" : Tokens.find(address);
        while (true) {
            try {
                return use.run(request.token(token));
            } catch (PathlineException e) {
                if (e.code() != PathlineException.Code.TOKEN) {
                    throw e;
                }
                token = Tokens.ask(address, !token.isEmpty(), isCancelled)
                        .orElseThrow(() -> new PathlineException(PathlineException.Code.CANCELLED, e.getMessage(), ""));
            }
        }
    }
}
