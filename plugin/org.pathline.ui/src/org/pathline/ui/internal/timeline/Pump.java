package org.pathline.ui.internal.timeline;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

import org.eclipse.swt.widgets.Widget;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.report.Loader;

/**
 * Keeps one part of the Timeline loaded. Unlike a bare loader it lets a query finish before it starts the next, so
 * that pictures keep coming during a drag.
 */
final class Pump {
    private final Loader loader;
    private final Consumer<Pump> request;
    private AtomicReference<Runnable> answer = new AtomicReference<>();
    private boolean isBusy;
    private boolean isStale;

    /** The request looks at what is needed now, and calls {@link #load} if anything is. */
    Pump(Timeline timeline, Widget owner, Consumer<Pump> request) {
        this.request = request;
        loader = timeline.session().loader(owner, error -> {
            isBusy = false;
            timeline.complain(Errors.describe(error).replace('\n', ' '));
        });
    }

    void pull() {
        // SWT runs no posted work while input keeps coming, so a drag collects the answer by itself.
        collect();
        isStale = isBusy;
        if (!isBusy) {
            request.accept(this);
        }
    }

    /** For when the session has changed, which voids the query under way. */
    void restart() {
        loader.cancel();
        answer = new AtomicReference<>();
        isBusy = false;
        pull();
    }

    <T> void load(Loader.Work<T> work, Consumer<T> onResult) {
        AtomicReference<Runnable> own = new AtomicReference<>();
        answer = own;
        isBusy = true;
        loader.load(queries -> {
            T result = work.run(queries);
            own.set(() -> onResult.accept(result));
            return own;
        }, done -> {
            collect();
            if (isStale) {
                pull();
            }
        });
    }

    private void collect() {
        Runnable found = answer.getAndSet(null);
        if (found != null) {
            isBusy = false;
            found.run();
        }
    }
}
