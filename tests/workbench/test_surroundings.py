"""Eclipse in other locales, and in workspaces that other versions of Pathline have used."""

import os
import shlex
import shutil

import pytest
from support.tool import ROOT, pathline, run
from support.workbench import run_session

FIXTURES = ROOT / "tests" / "workbench" / "fixtures"
SETTINGS = ".metadata/.plugins/org.eclipse.core.runtime/.settings"
PLACES = {
    "camera.launch": ".metadata/.plugins/org.eclipse.debug.core/.launches",
    "camera.plr.layout": "captures",
    "dialog_settings.xml": ".metadata/.plugins/org.pathline.ui",
    "org.pathline.debug.prefs": SETTINGS,
    "org.pathline.ui.prefs": SETTINGS,
    "snippets.layout": ".metadata/.plugins/org.pathline.ui",
}


def furnish(workspace, fixture, capture_name, report_name):
    for name, place in PLACES.items():
        (workspace / place).mkdir(parents=True, exist_ok=True)
        shutil.copy(fixture / name, workspace / place)
    capture = shutil.copytree(ROOT / "demo" / "bundled.plc", workspace / "captures" / capture_name)
    pathline("analyze", capture, "-o", capture.with_name(report_name))


@pytest.mark.parametrize("fixture", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_a_stored_workspace_opens_in_german_under_any_name(fixture, display, tmp_path):
    workspace = tmp_path / "mein Büro & 工作区"
    furnish(workspace, fixture, "camera.plc", "camera.plr")
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    locale = {"WORKBENCH_LOCALE": "de_DE.UTF-8", "LOCPATH": str(tmp_path)}
    run_session(workspace, "StoredTest", "DecimalCommaTest", **locale)


def test_a_newer_workspace_is_left_alone_and_the_c_locale_is_explained(
    workspace, display, tmp_path
):
    furnish(workspace, FIXTURES / "version-1", "été.plc", "summer.plr")
    preferences = workspace / SETTINGS / "org.pathline.ui.prefs"
    newer = preferences.read_text().replace("\nversion=1", "\nversion=2")
    preferences.write_text(newer)
    # The stand-alone workbench leaves a locale that is not UTF-8. Another Eclipse stays in it.
    java = tmp_path / "java"
    real = os.environ.get("PATHLINE_JAVA", "java")
    java.write_text(f'#!/bin/sh\nLC_ALL=C exec {shlex.quote(real)} "$@"\n')
    java.chmod(0o755)
    run_session(workspace, "NewerWorkspaceTest", "AsciiLocaleTest", PATHLINE_JAVA=str(java))
    assert preferences.read_text() == newer
    kept = workspace / PLACES["dialog_settings.xml"] / "dialog_settings.xml"
    assert "command=./camera --frames 3" in kept.read_text()
