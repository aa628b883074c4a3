package org.pathline.core.internal;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Turns the library's texts into strings. Names are whatever bytes the profiled program had. */
public final class Texts {
    private static final int LONGEST_ESCAPE = "\\xNN".length();

    private Texts() {
    }

    /** A byte that is not UTF-8 becomes \xNN, as the command prints it. jni/marshal.c has the reverse. */
    public static String decode(byte[] bytes, int start, int length) {
        String plain = new String(bytes, start, length, StandardCharsets.UTF_8);
        if (plain.indexOf('\ufffd') < 0) {
            return plain;
        }
        ByteBuffer rest = ByteBuffer.wrap(bytes, start, length);
        CharBuffer text = CharBuffer.allocate(length * LONGEST_ESCAPE);
        CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        while (decoder.decode(rest, text, true).isError()) {
            text.put("\\x" + HexFormat.of().toHexDigits(rest.get()));
        }
        return text.flip().toString();
    }
}
