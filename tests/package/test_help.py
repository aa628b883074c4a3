"""The man pages and the completion agree with the programs."""

import os
import pty
import re
import shlex
import subprocess

import pytest
from support.tool import ROOT, run

COMMANDS = sorted(file.stem for file in (ROOT / "native/cli/commands").glob("*.c"))
LAST_LINE = "printf '%s\\n' \"${COMPREPLY[@]}\""


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def listed_options(tree, *words):
    """Those that start a line of the help, or follow one that does."""
    text = run(tree / "bin" / words[0], *words[1:], "--help").stdout
    return options_in(" ".join(re.findall(r"^ {2,6}(-.*?)(?:  |$)", text, re.MULTILINE)))


def man(tree, name):
    done = run(
        "man", "--warnings", "-M", tree / "share/man", name, env=os.environ | {"MANWIDTH": "300"}
    )
    assert done.stderr == ""
    return done.stdout


def bash_offers(tree, line, cwd=None):
    words = line.split(" ")
    script = shlex.quote(str(tree / "share/bash-completion/completions" / words[0]))
    program = (
        f"source {script}; COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1};"
        f"_{words[0].replace('-', '_')}; {LAST_LINE}"
    )
    return set(run("bash", "-c", program, cwd=cwd).stdout.splitlines()) - {""}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_man_page_and_completes(tree, command):
    options = listed_options(tree, "pathline", command)
    assert len(options) > 1
    assert options <= options_in(man(tree, f"pathline-{command}"))
    assert bash_offers(tree, f"pathline {command} --") >= options
    assert f"pathline-{command}(1)" in man(tree, "pathline")


def test_so_are_the_agents(tree):
    options = listed_options(tree, "pathline-agent")
    offers = [bash_offers(tree, f"pathline-agent {verb} --") for verb in ("record", "listen")]
    assert options <= options_in(man(tree, "pathline-agent"))
    assert options <= offers[0] | offers[1]
    assert "--allow-command" in offers[1] - offers[0]


@pytest.mark.parametrize(
    "line",
    [
        "analyze x --unwinder",
        "compare x y --format",
        "compare x y --view",
        "export x --format",
        "record --buffer",
        "record --call-graph",
        "record --keep-images",
        "record --rate",
        "report x --format",
        "report x --view",
    ],
)
def test_the_values_offered_are_those_that_the_command_takes(tree, line):
    refusal = run(tree / "bin/pathline", *line.split(), "?", status=2).stderr
    listing = re.search(r"(?:takes|one of:) (.*?)(?:, not |$)", refusal, re.MULTILINE)[1]
    taken = {word for word in re.split(", | or ", listing) if " " not in word}
    assert bash_offers(tree, f"pathline {line} ") == taken


def test_bash_completes_commands_files_and_folders(tree, tmp_path):
    (tmp_path / "run one.plr").touch()
    (tmp_path / "root").mkdir()
    assert bash_offers(tree, "pathline re") == {"record", "report"}
    assert bash_offers(tree, "pathline report r", tmp_path) == {"run one.plr", "root"}
    assert bash_offers(tree, "pathline report --sysroot r", tmp_path) == {"root"}
    assert bash_offers(tree, "pathline report --limit r", tmp_path) == set()
    assert bash_offers(tree, "pathline report --format = j") == {"json"}


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("pathline doc", "pathline doctor"),
        ("pathline record --call-graph dw", "pathline record --call-graph dwarf"),
        ("pathline report --view=flame", "pathline report --view=flame-graph"),
        ("pathline report --bott", "pathline report --bottom-up"),
        ("pathline compare my", "pathline compare my.plr"),
        ("pathline record -- cat my", "pathline record -- cat my.plr"),
        ("pathline-agent listen --allow", "pathline-agent listen --allow-command"),
    ],
)
def test_the_tab_key_in_zsh(tree, tmp_path, typed, completed):
    (tmp_path / "my.plr").touch()
    (tmp_path / ".zshrc").write_text(
        f"fpath=({shlex.quote(str(tree))}/share/zsh/site-functions $fpath)\n"
        "autoload -U compinit; compinit -u -D\n"
        'finish() { print -r -- "$BUFFER" >line; exit }; zle -N finish; bindkey "^B" finish\n'
    )
    keyboard, terminal = pty.openpty()
    environment = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin", "TERM": "dumb"}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(
        ["zsh", "-di"], cwd=tmp_path, env=environment, start_new_session=True, **streams
    ) as zsh:
        os.write(keyboard, f"{typed}\t\x02".encode())
        try:
            zsh.wait(120)
        finally:
            zsh.kill()
            os.close(keyboard)
            os.close(terminal)
    assert (tmp_path / "line").read_text().strip() == completed
