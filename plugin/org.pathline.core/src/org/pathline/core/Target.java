package org.pathline.core;

import org.pathline.core.internal.Handle;
import org.pathline.core.internal.Native;

/** Asks a target what it can do. */
public final class Target {
    /** Each gives the columns of its function: pl_target_list_counters and pl_target_check. */
    public enum Question {
        COUNTERS, CHECK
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
