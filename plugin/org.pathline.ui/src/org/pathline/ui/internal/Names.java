package org.pathline.ui.internal;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Shortens C++ names from their least telling parts, so that what is cut is not the function's own name. */
public final class Names {
    private static final Pattern QUALIFIERS = Pattern.compile("( const| volatile| &&?| noexcept| \\[clone [^]]*])*$");

    private Names() {
    }

    /** Where the parameter list begins; the name's length if it has none. */
    public static int parametersAt(String name) {
        int end = name.lastIndexOf(')');
        if (end < 0 || !QUALIFIERS.matcher(name.substring(end + 1)).matches()) {
            return name.length();
        }
        int depth = 0;
        for (int index = end; index > 0; index--) {
            depth += name.charAt(index) == ')' ? 1 : name.charAt(index) == '(' ? -1 : 0;
            if (depth == 0) {
                return index;
            }
        }
        return name.length();
    }

    /** The fullest form that fits: whole, then without parameters, template arguments, and one scope after another. */
    public static String fit(String name, Predicate<String> fits) {
        if (fits.test(name)) {
            return name;
        }
        String form = name.substring(0, parametersAt(name));
        if (form.contains("<") && !form.contains("operator") && !fits.test(form)) {
            form = withoutTemplateArguments(form);
        }
        while (form.lastIndexOf("::") > 0 && !form.endsWith("::") && !fits.test(form)) {
            form = form.substring(form.indexOf("::") + 2);
        }
        return form;
    }

    private static String withoutTemplateArguments(String name) {
        StringBuilder kept = new StringBuilder();
        int depth = 0;
        for (char character : name.toCharArray()) {
            depth -= character == '>' && depth > 0 ? 1 : 0;
            if (depth == 0) {
                kept.append(character == '<' ? "<\u2026" : character);
            }
            depth += character == '<' ? 1 : 0;
        }
        return kept.toString();
    }
}
