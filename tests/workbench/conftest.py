import subprocess

import pytest


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    folder = tmp_path / "my workspace"
    monkeypatch.setenv("PATHLINE_WORKSPACE", str(folder))
    monkeypatch.setenv("NO_AT_BRIDGE", "1")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return folder


@pytest.fixture
def display(workspace, monkeypatch):
    words = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
        with subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL) as manager:
            yield
            manager.terminate()
        server.terminate()
