package org.pathline.core;

import java.util.List;

import org.pathline.core.internal.Handle;
import org.pathline.core.internal.Native;

/** Asks a target what it can do. */
public final class Target {
    /** Each gives the columns of its function: pl_target_list_counters, pl_target_check, pl_target_describe. */
    public enum Question {
        COUNTERS, CHECK, DESCRIPTION
    }

    /** How an address is reached. */
    public enum Route {
        LOCAL, SSH, ADB, TCP;

        public static Route of(String address) {
            if (address.isEmpty() || address.equals("local")) {
                return LOCAL;
            }
            return address.startsWith("ssh://") ? SSH : address.startsWith("adb://") ? ADB : TCP;
        }
    }

    private Target() {
    }

    /** With the columns of pl_target_discover. No addresses means every network, so only at the user's request. */
    public static Table discover(List<String> addresses, boolean withAdb, Cancellation cancellation)
            throws PathlineException {
        Handle token = cancellation.attach();
        try {
            return Table.take(Native.get().discoverTargets(addresses.toArray(String[]::new), withAdb, token.value()),
                    null);
        } finally {
            cancellation.detach(token);
        }
    }

    public static Table ask(Question question, CaptureRequest request, Cancellation cancellation)
            throws PathlineException {
        Native library = Native.get();
        Handle token = cancellation.attach();
        try {
            return Table.take(library.askTarget(request, question.ordinal(), library.program(), token.value()), null);
        } finally {
            cancellation.detach(token);
        }
    }
}
