"""What a release offered stays as it was."""

import pytest
from support import interface
from support.capture import AGENT
from support.tool import PATHLINE, run

FILLED_BY_ANNOTATIONS = {"pathline_ring_", "pathline_message_"}


@pytest.fixture(scope="module")
def declarations():
    return interface.declarations()


def lost(kinds, offered):
    released = {fact for fact in interface.released() if fact.split()[0] in kinds}
    assert {fact.split()[0] for fact in released} == set(kinds)
    return sorted(released - offered)


def test_the_c_interface_only_grows(declarations):
    kinds = ("symbol", "function", "macro", "constant", "enum", "struct")
    assert lost(kinds, interface.c_facts(declarations)) == []


def test_the_command_line_only_grows():
    assert lost(("option", "choice"), interface.command_line_facts()) == []


@pytest.mark.parametrize("words", [["--dur", "1"], ["--dur=1"], ["--no-k"]])
@pytest.mark.parametrize("program", [PATHLINE, AGENT], ids=lambda path: path.name)
def test_no_script_can_rely_on_an_abbreviation(program, words, tmp_path):
    said = run(program, "record", *words, "true", cwd=tmp_path, status=2).stderr
    assert words[0] in said
    assert "unknown" in said


def test_the_fields_of_the_output_only_grow():
    assert lost(("field",), interface.field_facts()) == []


def test_every_struct_can_grow(declarations):
    """It starts with its size, and has no padding in which an older program leaves rubbish."""
    padding = {}
    for node in declarations:
        name, fields = node["name"], interface.members(node, "FieldDecl")
        if fields and name not in FILLED_BY_ANNOTATIONS:
            assert (fields[0]["name"], fields[0]["type"]["qualType"]) == ("size", "uint32_t"), name
            used = " + ".join(f"sizeof((struct {name} *)0)->{field['name']}" for field in fields)
            padding[name] = f"sizeof(struct {name}) - ({used})"
    assert {"pl_run", "pl_source_rule", "pl_task_event"} < set(padding)
    found = dict(zip(padding, interface.evaluate(padding.values()), strict=True))
    assert found == dict.fromkeys(padding, 0)
