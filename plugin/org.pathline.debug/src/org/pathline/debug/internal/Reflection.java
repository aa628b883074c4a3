package org.pathline.debug.internal;

import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

import org.eclipse.core.runtime.Platform;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/** Calls into CDT, which this bundle is not compiled against. Whatever CDT no longer has gives nothing. */
public final class Reflection {
    private Reflection() {
    }

    /** The result of the public method of this name that takes these arguments. */
    public static Optional<Object> call(Object target, String name, Object... arguments) {
        for (Method method : target.getClass().getMethods()) {
            if (method.getName().equals(name) && accepts(method, arguments) && method.trySetAccessible()) {
                try {
                    return Optional.ofNullable(method.invoke(target, arguments));
                } catch (ReflectiveOperationException failed) {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    public static <T> Optional<T> get(Object target, String name, Class<T> type) {
        return call(target, name).filter(type::isInstance).map(type::cast);
    }

    private static boolean accepts(Method method, Object... arguments) {
        return method.getParameterCount() == arguments.length && IntStream.range(0, arguments.length)
                .allMatch(index -> method.getParameterTypes()[index].isInstance(arguments[index]));
    }

    /** A class as the bundle of {@code neighbour} sees it. */
    public static Optional<Class<?>> classBeside(Object neighbour, String name) {
        try {
            return Optional.of(Class.forName(name, true, neighbour.getClass().getClassLoader()));
        } catch (ClassNotFoundException | LinkageError absent) {
            return Optional.empty();
        }
    }

    /** A bundle that waits for its first use has not registered its services yet. */
    public static void start(String name) {
        Bundle bundle = Platform.getBundle(name);
        try {
            if (bundle != null) {
                bundle.start(Bundle.START_TRANSIENT);
            }
        } catch (BundleException broken) {
            // Its services will be missing.
        }
    }

    /** Asks the OSGi service of a type. The filter may be null. */
    public static <T> Optional<T> askService(String type, String filter, Function<Object, Optional<T>> question) {
        BundleContext context = FrameworkUtil.getBundle(Reflection.class).getBundleContext();
        try {
            ServiceReference<?>[] references = context.getAllServiceReferences(type, filter);
            Object service = references == null ? null : context.getService(references[0]);
            if (service == null) {
                return Optional.empty();
            }
            Optional<T> answer = question.apply(service);
            context.ungetService(references[0]);
            return answer;
        } catch (InvalidSyntaxException malformed) {
            return Optional.empty();
        }
    }
}
