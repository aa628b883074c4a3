package org.pathline.debug.internal.debugger;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

import org.pathline.debug.internal.Reflection;

/** What CDT's debugger framework tells only through its own interfaces. Each answer is empty if those change. */
final class Dsf {
    private static final String PACKAGE = "org.eclipse.cdt.dsf.";
    private static final int MOST_CONTEXTS = 64;

    private Dsf() {
    }

    /** That of the process above an element of the Debug view. */
    static Optional<String> pidOf(Object element) {
        List<Object> contexts = new ArrayList<>(Reflection.call(element, "getDMContext").stream().toList());
        for (int index = 0; index < Math.min(contexts.size(), MOST_CONTEXTS); index++) {
            Optional<String> pid = Reflection.get(contexts.get(index), "getProcId", String.class);
            if (pid.isPresent()) {
                return pid;
            }
            Reflection.get(contexts.get(index), "getParents", Object[].class)
                    .ifPresent(parents -> Arrays.stream(parents).filter(Objects::nonNull).forEach(contexts::add));
        }
        return Optional.empty();
    }

    static boolean isFrame(Object element) {
        return Reflection.call(element, "getDMContext").flatMap(context -> Reflection.call(context, "getLevel"))
                .isPresent();
    }

    /** Waits for the debugger. */
    static Optional<Frame> frameOf(Object element) {
        return Reflection.call(element, "getDMContext")
                .flatMap(context -> Reflection.call(context, "getSessionId")
                        .flatMap(session -> Reflection.askService(PACKAGE + "debug.service.IStack",
                                "(" + PACKAGE + "service.IService.session_id=" + session + ")",
                                stack -> ask(stack, "getFrameData", context))))
                .map(data -> new Frame(Reflection.get(data, "getFunction", String.class).orElse(""),
                        Reflection.get(data, "getFile", String.class).orElse(""),
                        Reflection.get(data, "getLine", Integer.class).orElse(0)));
    }

    /** A service answers on its own thread, by handing the executor of a "request monitor" something to run. */
    private static Optional<Object> ask(Object service, String method, Object context) {
        CompletableFuture<Boolean> isDone = new CompletableFuture<>();
        Executor onDone = completion -> isDone.complete(true);
        try {
            Class<?> type = Reflection.classBeside(service, PACKAGE + "concurrent.DataRequestMonitor").orElseThrow();
            Object monitor = type.getConstructor(Executor.class, type.getSuperclass()).newInstance(onDone, null);
            Reflection.get(service, "getExecutor", Executor.class).orElseThrow()
                    .execute(() -> Reflection.call(service, method, context, monitor));
            return isDone.completeOnTimeout(false, Debuggee.PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join()
                    ? Reflection.call(monitor, "getData")
                    : Optional.empty();
        } catch (ReflectiveOperationException | NoSuchElementException | RejectedExecutionException changedOrGone) {
            return Optional.empty();
        }
    }
}
