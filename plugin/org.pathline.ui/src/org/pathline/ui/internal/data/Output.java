package org.pathline.ui.internal.data;

import org.eclipse.ui.console.ConsolePlugin;
import org.eclipse.ui.console.IConsole;
import org.eclipse.ui.console.MessageConsole;
import org.eclipse.ui.console.MessageConsoleStream;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** The console that shows what a profiled command prints, and the warnings of captures and analyses. */
final class Output {
    private static final int KEPT_CHARACTERS = 200_000;
    private static MessageConsoleStream stream;

    private Output() {
    }

    static synchronized void print(String text) {
        if (stream == null) {
            MessageConsole console =
                    new MessageConsole(Messages.get("console.title"), null, Icon.CAPTURE.descriptor(), "UTF-8", true);
            console.setWaterMarks(KEPT_CHARACTERS, 2 * KEPT_CHARACTERS);
            ConsolePlugin.getDefault().getConsoleManager().addConsoles(new IConsole[]{console});
            stream = console.newMessageStream();
        }
        stream.print(text);
    }

    static void warn(String text) {
        print(Messages.get("console.warning", text) + "\n");
    }
}
