package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.navigator.CommonNavigator;
import org.eclipse.ui.navigator.CommonViewer;
import org.junit.Test;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.FileJobs;

/** Renaming, exporting and importing captures, and opening them from a project. */
public class CaptureFilesTest extends DialogTest {

    private static Path recordElsewhere(String name) throws IOException {
        assumeSampling();
        Path capture = scratch().resolve(name + Catalog.CAPTURE_SUFFIX);
        Programs.run(Programs.PATHLINE, "record", "--no-kernel", "-o", capture, "--", Programs.DEMO, 5);
        return capture;
    }

    private static List<String> listed(String start) throws IOException {
        try (Stream<Path> files = Files.list(Captures.folder())) {
            return files.map(file -> file.getFileName().toString()).filter(name -> name.startsWith(start)).sorted()
                    .toList();
        }
    }

    private static void delete(String capture) throws IOException {
        clickEntry(capture, 1, 1);
        Ui.press("Delete");
        Ui.close(Ui.dialog("Delete"), "OK");
        Ui.settle();
        assertTrue(Catalog.isFree(Captures.folder(), capture));
    }

    @Test
    public void renamedCaptureTravelsInAZip() throws IOException {
        Path source = recordElsewhere("first");
        Ui.run(() -> FileJobs.importFile(source));
        Path first = awaitReport("first");
        List<String> functions = Programs.report(first, "--view functions", "function", "self");
        Files.writeString(first.resolveSibling("first.plr.layout"), "");
        clickEntry("first", 1, 1);
        Ui.press("F2");
        answer(Ui.dialog("Rename"), "trip");
        Path report = awaitReport("trip");
        assertEquals(List.of(), listed("first"));
        assertEquals(List.of("trip.plc", "trip.plr", "trip.plr.layout"), listed("trip"));

        Path zip = scratch().resolve("trip.zip");
        Ui.run(() -> FileJobs.export(List.of(report.resolveSibling("trip.plc"), report), zip));
        Ui.settle();
        Ui.run(() -> FileJobs.importFile(zip));
        awaitReport("trip (2)");
        assertEquals(functions,
                Programs.report(report.resolveSibling("trip (2).plc"), "--view functions", "function", "self"));
        delete("trip (2)");
        assertEquals("The original keeps its report", List.of("trip.plc", "trip.plr", "trip.plr.layout"),
                listed("trip"));
        delete("trip");
        assertEquals(List.of(), listed("trip"));
    }

    @Test
    public void previousRunIsOfTheSameName() throws IOException {
        for (String name : List.of("series-1", "between-1", "series-2")) {
            Files.move(recordElsewhere(name),
                    Files.createDirectories(Captures.folder()).resolve(name + Catalog.CAPTURE_SUFFIX));
        }
        Ui.run(() -> dataView().setFocus());
        clickEntry("series-2", 1, 1);
        Ui.press("shift+F10");
        Menus.choose(field(Ui.window(), "captures"), "Compare with Previous");
        awaitText("CPU time");
        String title = Ui.get(() -> Ui.page().getActiveEditor().getTitle());
        assertTrue(title, title.matches("series-1.*series-2"));
    }

    @Test
    public void selectedRunsArePutOnSidesAndShownInTheirFolder() throws IOException {
        for (String name : List.of("trio-1", "trio-2", "trio-3")) {
            Files.move(recordElsewhere(name),
                    Files.createDirectories(Captures.folder()).resolve(name + Catalog.CAPTURE_SUFFIX));
        }
        Ui.run(() -> dataView().setFocus());
        Tree list = (Tree) field(Ui.window(), "captures");
        clickEntry("trio-3", 1, 1);
        Ui.press("shift+Down", "shift+Down");
        Ui.awaitEqual(3, list::getSelectionCount);
        Ui.press("shift+F10");
        Menus.choose(list, "Compare");
        Shell sides = Ui.dialog("Compare Runs");
        picture("sides");
        Ui.close(sides, "OK");
        awaitText("2 runs: trio-1, trio-2");
        Ui.settle();
        picture("trio");

        clickEntry("trio-1", 1, 1);
        Ui.press("shift+F10");
        Menus.choose(list, "Show in Folder");
        // session.sh's file manager makes this link.
        Path shown = Path.of(System.getenv("XDG_DATA_HOME"), "shown");
        Ui.awaitTrue("the file manager", () -> Files.exists(shown));
        assertEquals(Captures.folder(), Files.readSymbolicLink(shown));
    }

    private static void expectRefusal(String entry, int bytes, String cause) throws IOException {
        Path zip = scratch().resolve("bad.zip");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip))) {
            out.putNextEntry(new ZipEntry("bad.plc/stream"));
            out.putNextEntry(new ZipEntry(entry));
            out.write(new byte[bytes]);
        }
        Ui.run(() -> FileJobs.importFile(zip));
        BadInputTest.expectDialog("Cannot Import", cause);
        assertEquals(List.of(), listed("bad"));
        assertEquals(List.of(), listed(".import"));
    }

    @Test
    public void zipStaysInItsFolderAndItsBounds() throws IOException {
        expectRefusal("bad.plc/../../bad-escape", 1, "outside the folder");
        expectRefusal("bad.plc/files/zeros", 65 << 20, "far more than a capture");
    }

    @Test
    public void projectExplorerOpensCaptures() throws IOException, CoreException, InterruptedException {
        IProject project = ResourcesPlugin.getWorkspace().getRoot().getProject("recordings");
        project.create(null);
        try {
            project.open(null);
            Files.move(recordElsewhere("shared"), project.getLocation().toFile().toPath().resolve("shared.plc"));
            project.refreshLocal(IResource.DEPTH_INFINITE, null);
            CommonViewer explorer = Ui.get(
                    () -> ((CommonNavigator) Ui.page().showView(IPageLayout.ID_PROJECT_EXPLORER)).getCommonViewer());
            Tree tree = Ui.get(explorer::getTree);
            Ui.await(() -> {
                explorer.setSelection(new StructuredSelection(project.getFolder("shared.plc")), true);
                return tree.getSelectionCount() == 1 ? tree.getSelection()[0].getText() : "";
            }, "shared.plc"::equals, "the capture in its project");
            Ui.click(tree, () -> tree.getSelection()[0].getBounds(), 1, 2);
            awaitReport("shared");
            assertEquals(List.of("shared.plr"), listed("shared"));
            delete("shared");
        } finally {
            project.delete(true, null);
            // It would log an error if it were still waiting when the workbench closes.
            Job.getJobManager().join("org.eclipse.core.resources.charsetJobFamily", null);
        }
    }
}
