import pytest
from support.capture import build_errand, record


@pytest.fixture(scope="session")
def errand(tmp_path_factory):
    """Static, so that no analysis spends its time on the C library's debug information."""
    return build_errand(tmp_path_factory.mktemp("errand") / "errand", "-static", "-gz")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory, errand):
    """A capture that no test may change."""
    capture = tmp_path_factory.mktemp("recorded") / "run.plc"
    record(capture, "--no-kernel", errand, "burn", "200")
    return capture
