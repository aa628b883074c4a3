import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

import org.eclipse.jdt.core.formatter.CodeFormatter;
import org.eclipse.jdt.internal.formatter.DefaultCodeFormatter;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.Document;

/** FormatJava SETTINGS (--check | --fix) FILE...: holds Java files to Eclipse's formatter. */
final class FormatJava {
    private FormatJava() {
    }

    public static void main(String[] arguments) throws IOException, BadLocationException {
        Properties settings = new Properties();
        settings.load(Files.newBufferedReader(Path.of(arguments[0])));
        Map<String, String> options = new HashMap<>();
        settings.forEach((name, value) -> options.put("org.eclipse.jdt.core." + name, (String) value));
        CodeFormatter formatter = new DefaultCodeFormatter(options);
        int status = 0;
        for (int index = 2; index < arguments.length; index++) {
            Path file = Path.of(arguments[index]);
            String text = Files.readString(file);
            Document document = new Document(text);
            formatter.format(CodeFormatter.K_COMPILATION_UNIT, text, 0, text.length(), 0, "\n").apply(document);
            if (document.get().equals(text)) {
                continue;
            }
            if (arguments[1].equals("--fix")) {
                Files.writeString(file, document.get());
            } else {
                System.err.println(file + ": not formatted; run ./dev lint --fix java");
                status = 1;
            }
        }
        System.exit(status);
    }
}
