import pytest
from support.users_machine import TAR, Machine, artefact, unpack


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """The tar.gz, unpacked."""
    return unpack(artefact(TAR), tmp_path_factory.mktemp("tar"))
