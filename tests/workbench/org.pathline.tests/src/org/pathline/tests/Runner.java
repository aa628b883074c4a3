package org.pathline.tests;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.IConfigurationElement;
import org.eclipse.core.runtime.IExtension;
import org.eclipse.core.runtime.Platform;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.equinox.app.IApplication;
import org.eclipse.equinox.app.IApplicationContext;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.testing.ITestHarness;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Starts the real IDE, runs JUnit beside its thread, and writes the results as XML. */
public final class Runner implements IApplication, ITestHarness {
    private static final List<Class<?>> SUITE = List.of(CaptureTest.class, BadInputTest.class, OptionsTest.class,
            CountersTest.class, BoardTest.class, GatordTest.class, CaptureFilesTest.class, TablePanesTest.class,
            CodePaneTest.class, GraphPanesTest.class, EditorTest.class, LargeReportTest.class, NativeTest.class,
            LeakTest.class, MishapTest.class, ForeignTextTest.class,
            NamesTest.class, TimelineTest.class, ChartsTest.class, LiveViewTest.class,
            CompareTest.class, FindingsTest.class, ExportTest.class,
            LogTest.class, SpeTest.class,
            LineMapTest.class, HeatTest.class, LaunchTest.class, DebuggerTest.class, CdtTest.class,
            CdtGdbserverTest.class, CdtRemoteTest.class);

    private static final int TURN_MS = 50;
    private static final int QUIET_TURNS = 30;
    private static final int MOST_TURNS = 300;

    private final Map<Description, String> outcomes = new LinkedHashMap<>();
    private final Map<Description, String> details = new HashMap<>();
    private volatile boolean hasPassed;

    /** The last test's changes leave delayed jobs, which log errors if they wake during the shutdown. */
    private static void letJobsEnd() {
        int quiet = 0;
        for (int turn = 0; turn < MOST_TURNS && quiet < QUIET_TURNS; turn++) {
            quiet = Job.getJobManager().isIdle() ? quiet + 1 : 0;
            Ui.pause(TURN_MS);
        }
    }

    static String argument(String name) {
        List<String> words = List.of(Platform.getApplicationArgs());
        int index = words.indexOf(name) + 1;
        return index < words.size() ? words.get(index) : "";
    }

    @Override
    public Object start(IApplicationContext context) throws Exception {
        PlatformUI.getTestableObject().setTestHarness(this);
        IExtension ide = Platform.getExtensionRegistry().getExtension("org.eclipse.ui.ide.workbench");
        IConfigurationElement run = ide.getConfigurationElements()[0].getChildren("run")[0];
        ((IApplication) run.createExecutableExtension("class")).start(context);
        return hasPassed ? EXIT_OK : Integer.valueOf(1);
    }

    @Override
    public void stop() {
        // The tests end the workbench.
    }

    @Override
    public void runTests() {
        PlatformUI.getTestableObject().testingStarting();
        try {
            JUnitCore junit = new JUnitCore();
            junit.addListener(new Listener());
            for (Request request : requests()) {
                junit.run(request);
            }
            writeResults();
            hasPassed = !outcomes.containsValue("failure");
        } catch (ClassNotFoundException | IOException | XMLStreamException e) {
            System.out.println("test: " + e);
        } finally {
            Ui.run(() -> ResourcesPlugin.getWorkspace().save(true, null));
            letJobsEnd();
            PlatformUI.getTestableObject().testingFinished();
        }
    }

    private static List<Request> requests() throws ClassNotFoundException {
        if (argument("-tests").isBlank()) {
            return SUITE.stream().map(Request::aClass).toList();
        }
        List<Request> requests = new ArrayList<>();
        for (String word : argument("-tests").split(" ")) {
            String[] parts = word.split("#");
            Class<?> type = Class.forName(Runner.class.getPackageName() + "." + parts[0]);
            requests.add(parts.length == 1 ? Request.aClass(type) : Request.method(type, parts[1]));
        }
        return requests;
    }

    private void writeResults() throws IOException, XMLStreamException {
        try (Writer file = Files.newBufferedWriter(Path.of(argument("-result")))) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(file);
            xml.writeStartElement("testsuite");
            for (Description test : outcomes.keySet()) {
                xml.writeStartElement("testcase");
                xml.writeAttribute("name", test.getDisplayName());
                if (details.containsKey(test)) {
                    xml.writeStartElement(outcomes.get(test));
                    xml.writeCharacters(details.get(test).replaceAll("[\\p{Cntrl}&&[^\n\t]]", "?"));
                    xml.writeEndElement();
                }
                xml.writeEndElement();
            }
            xml.writeEndElement();
            xml.close();
        }
    }

    private final class Listener extends RunListener {
        @Override
        public void testFailure(Failure failure) {
            outcomes.put(failure.getDescription(), "failure");
            details.merge(failure.getDescription(), failure.getTrimmedTrace(), String::concat);
            failure.getTrimmedTrace().lines().limit(12).forEach(line -> System.out.println("test:     " + line));
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            outcomes.put(failure.getDescription(), "skipped");
            details.put(failure.getDescription(), failure.getMessage());
            System.out.println("test:     " + failure.getMessage());
        }

        @Override
        public void testFinished(Description test) {
            outcomes.putIfAbsent(test, "passed");
            System.out.println("test: " + outcomes.get(test) + " " + test.getTestClass().getSimpleName() + "#"
                    + test.getMethodName());
        }
    }
}
