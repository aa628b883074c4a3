package org.pathline.core;

import java.nio.charset.StandardCharsets;

/**
 * Which files this Java can name. It encodes names in the character set of the locale that it started in, and the
 * library in UTF-8, so in any other locale the two agree only on ASCII.
 */
public final class FileNames {
    private static final String CHARACTER_SET = System.getProperty("sun.jnu.encoding", "UTF-8");

    private FileNames() {
    }

    public static boolean isUsable(String path) {
        return CHARACTER_SET.equals("UTF-8") || StandardCharsets.US_ASCII.newEncoder().canEncode(path);
    }

    public static PathlineException refusal(String path) {
        return new PathlineException(PathlineException.Code.UNSUPPORTED,
                "Eclipse was started in a locale whose character set, " + CHARACTER_SET
                        + ", is not UTF-8, and so cannot name " + path,
                "start it with LC_ALL=C.UTF-8, or in another UTF-8 locale");
    }

    /** Returns the path. */
    public static String check(String path) throws PathlineException {
        if (!isUsable(path)) {
            throw refusal(path);
        }
        return path;
    }
}
