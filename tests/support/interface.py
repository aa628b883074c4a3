"""Lists what other people's programs and scripts can rely on, one fact a line.

Run as `python3 -m support.interface` in tests/, it adds this build's facts to the released ones.
"""

import csv
import json
import re
import tempfile
from pathlib import Path

from support.formats import FORMATS, choices, show_every_view
from support.library import INCLUDE, LIBRARY
from support.tool import FIXTURES, PATHLINE, pathline, run

RELEASED = FIXTURES / "released.txt"
REPORTS = FORMATS / "report-1"
HEADERS = '#include "pathline.h"\n#include "pathline_annotate.h"\n'
OURS = re.compile(r"pl_|PL_|pathline_\w*[^_]$|pathline_(ring|message)_$")
CHOICES = {
    "report": ("--view", "--format", "--unwinder"),
    "export": ("--format", "--view"),
    "compare": ("--view", "--format"),
    "record": ("--rate", "--call-graph", "--buffer", "--keep-images"),
    "counters": ("--format",),
    "doctor": ("--format",),
}


def declarations():
    words = ["clang", "-xc", "-fsyntax-only", "-Xclang", "-ast-dump=json", f"-I{INCLUDE}", "-"]
    tree = json.loads(run(*words, input=HEADERS).stdout)
    return [node for node in tree["inner"] if OURS.match(node.get("name", ""))]


def members(node, kind):
    return [member for member in node.get("inner", ()) if member["kind"] == kind]


def evaluate(expressions):
    """The value of each C expression."""
    lines = "".join(f'printf("%lld\\n", (long long)({text}));\n' for text in expressions)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "values"
        source = f"{HEADERS}int main(void) {{\n{lines}}}"
        run("gcc", "-xc", f"-I{INCLUDE}", "-o", program, "-", input=source)
        return [int(word) for word in run(program).stdout.split()]


def c_facts(nodes):
    symbols = run("nm", "--dynamic", "--defined-only", LIBRARY).stdout
    facts = {f"symbol {name}" for name in re.findall(r" T (\S+)$", symbols, re.M)}
    headers = "".join(path.read_text() for path in INCLUDE.rglob("*.h"))
    facts |= {f"macro {name}" for name in re.findall(r"^#define (pathline_\w+)\(", headers, re.M)}
    constants = re.findall(r"^#define (PL_(?!API|VERSION|MAX_)\w+) ", headers, re.M)
    valued = {f"constant {name} =": name for name in constants}
    for node in nodes:
        name = node["name"]
        if node["kind"] == "FunctionDecl":
            facts.add(f"function {name}: {node['type']['qualType']}")
        for member in members(node, "EnumConstantDecl"):
            valued[f"enum {name}: {member['name']} ="] = member["name"]
        for member in members(node, "FieldDecl"):
            field, kind = member["name"], member["type"]["qualType"]
            if not field.startswith(("reserved", "spare")):
                valued[f"struct {name}: {kind} {field} at"] = f"offsetof(struct {name}, {field})"
    values = evaluate(valued.values())
    return facts | {f"{fact} {value}" for fact, value in zip(valued, values, strict=True)}


def options(command, text):
    found = re.findall(r"(?:^ +|, )(?:(-\w), )?(--[\w-]+)( [A-Z])?", text, re.M)
    return {
        f"option {command} {spelling}{' VALUE' if value else ''}"
        for letter, word, value in found
        for spelling in (letter, word)
        if spelling
    }


def command_line_facts():
    facts = set()
    for command in re.findall(r"^  (\w+)  +[A-Z]", pathline("--help").stdout, re.M):
        facts |= options(command, pathline(command, "--help").stdout)
    usage = run(PATHLINE.with_name("pathline-agent"), "--help").stdout
    for command, text in re.findall(r"^([a-z]+) .*:\n((?: .*\n)+)", usage, re.M):
        facts |= options(f"agent-{command}", text)
    report = REPORTS / "program.plr"
    operands = {
        "report": [FORMATS / "capture-1/spe.plc"],
        "export": [report, "--format", "svg"],
        "compare": [report, report],
    }
    for command, names in CHOICES.items():
        for name in names:
            taken = choices(command, *operands.get(command, ()), name)
            facts |= {f"choice {command} {name} {word}" for word in taken}
    return facts


def field_facts():
    """CSV names the fields of JSON, even where there is no row."""
    tables = []
    for name in "program", "spe":
        report = REPORTS / f"{name}.plr"
        tables += [
            (f"report {view}", text) for view, text in show_every_view(report, "csv").items()
        ]
        for view in choices("compare", report, report, "--view"):
            words = ["compare", report, report, "--view", view, "--format", "csv"]
            tables.append((f"compare {view}", pathline(*words).stdout))
    for words in ["counters", "page-faults"], ["doctor"], ["discover", "--no-network", "--no-adb"]:
        tables.append((words[0], pathline(*words, "--format", "csv", status=None).stdout))
    return {
        f"field {table}: {name}"
        for table, text in tables
        for name in next(csv.reader(text.splitlines()))
    }


def facts():
    return c_facts(declarations()) | command_line_facts() | field_facts()


def released():
    return set(RELEASED.read_text().splitlines())


if __name__ == "__main__":
    RELEASED.touch()
    RELEASED.write_text("".join(f"{fact}\n" for fact in sorted(released() | facts())))
