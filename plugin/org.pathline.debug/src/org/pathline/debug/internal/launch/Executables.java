package org.pathline.debug.internal.launch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

import org.eclipse.core.expressions.PropertyTester;
import org.eclipse.core.resources.IContainer;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;

/** Finds the programs that a selection stands for. As a property, it tells whether there may be any. */
public final class Executables extends PropertyTester {
    private static final byte[] ELF_MAGIC = {0x7f, 'E', 'L', 'F'};
    private static final Pattern LIBRARY = Pattern.compile(".*\\.(so(\\.\\d+)*|o|ko|debug)");

    /** A program is itself. Anything else in a project stands for that project's programs. */
    static List<IFile> of(IResource resource) {
        if (isProgram(resource)) {
            return List.of((IFile) resource);
        }
        List<IFile> found = new ArrayList<>();
        try {
            (resource instanceof IContainer ? resource : resource.getProject()).accept(member -> {
                if (isProgram(member)) {
                    found.add((IFile) member);
                }
                return !member.getName().equals("CMakeFiles") && !member.getName().startsWith(".");
            });
        } catch (CoreException closed) {
            return List.of();
        }
        return found;
    }

    private static boolean isProgram(IResource resource) {
        IPath location = resource.getLocation();
        if (!(resource instanceof IFile) || location == null || !location.toFile().canExecute()
                || LIBRARY.matcher(resource.getName()).matches()) {
            return false;
        }
        try (InputStream file = Files.newInputStream(location.toFile().toPath())) {
            return Arrays.equals(file.readNBytes(ELF_MAGIC.length), ELF_MAGIC);
        } catch (IOException unreadable) {
            return false;
        }
    }

    @Override
    public boolean test(Object receiver, String property, Object[] arguments, Object expected) {
        IResource resource = Adapters.adapt(receiver, IResource.class);
        return resource != null && resource.isAccessible() && (resource instanceof IContainer || isProgram(resource)
                || resource.getName().matches("(?i).*\\.(c|cc|cpp|cxx|h|hh|hpp|s|rs|go)"));
    }
}
