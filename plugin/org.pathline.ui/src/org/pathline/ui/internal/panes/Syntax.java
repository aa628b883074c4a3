package org.pathline.ui.internal.panes;

import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.eclipse.swt.graphics.Color;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Palette;

/** Colours C and C++ by their lexical rules alone. */
final class Syntax {
    private static final String KEYWORDS = "alignas|alignof|asm|auto|bool|break|case|catch|char|class|const|constexpr"
            + "|continue|default|delete|do|double|else|enum|explicit|extern|false|float|for|friend|goto|if|inline|int"
            + "|long|namespace|new|noexcept|nullptr|operator|override|private|protected|public|register|restrict"
            + "|return|short|signed|sizeof|static|struct|switch|template|this|throw|true|try|typedef|typename|union"
            + "|unsigned|using|virtual|void|volatile|while|NULL|u?int(?:\\d+|ptr)_t|s?size_t|__attribute__";
    private static final Pattern TOKEN = Pattern.compile("(?<comment>//.*|/\\*.*?(?:\\*/|(?<open>$)))"
            + "|(?<literal>\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.){1,4}'|\\b\\d[\\w.']*)"
            + "|(?<keyword>^\\s*#\\s*\\w+|\\b(?:" + KEYWORDS + ")\\b)");
    private static final int TAB_WIDTH = 4;

    /** The lines that begin inside a block comment. */
    private final BitSet continuesComment = new BitSet();

    /** A run of text in one colour. */
    record Piece(String text, Function<Palette, Color> color) {
    }

    /** Takes the rows of the view "source". */
    Syntax(List<Row> lines) {
        for (Row line : lines) {
            continuesComment.set(line.index() + 1, scan(line, piece -> {}));
        }
    }

    /** The line as it is shown, with spaces for tabs. */
    static String textOf(Row line) {
        StringBuilder text = new StringBuilder();
        for (char character : line.text("text").toCharArray()) {
            text.append(character == '\t' ? " ".repeat(TAB_WIDTH - text.length() % TAB_WIDTH) : character);
        }
        return Formats.printable(text.toString());
    }

    /** Passes on the line's pieces, and tells whether it ends inside a block comment. */
    boolean scan(Row line, Consumer<Piece> out) {
        String text = textOf(line);
        int done = 0;
        if (continuesComment.get(line.index())) {
            int end = text.indexOf("*/");
            done = end < 0 ? text.length() : end + 2;
            out.accept(new Piece(text.substring(0, done), Palette::comment));
            if (end < 0) {
                return true;
            }
        }
        boolean isOpen = false;
        Matcher token = TOKEN.matcher(text).region(done, text.length());
        while (token.find()) {
            out.accept(new Piece(text.substring(done, token.start()), Palette::text));
            out.accept(new Piece(token.group(), token.group("comment") != null ? Palette::comment
                    : token.group("literal") != null ? Palette::literal : Palette::keyword));
            isOpen = token.group("open") != null;
            done = token.end();
        }
        out.accept(new Piece(text.substring(done), Palette::text));
        return isOpen;
    }
}
