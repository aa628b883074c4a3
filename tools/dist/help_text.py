"""Reads the programs' --help, from which their man pages and completion are written."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

OPTION = re.compile(r"(?:-(\w), )?--([\w-]+)(?: ([^\s,]+(?:,\.\.\.)?))?(?:, (?=--)|\s+|$)")
COMMAND = re.compile(r"  ([a-z]+)  +(\S.*)")
DEEPEST_OPTION = 6


@dataclass
class Option:
    name: str
    letter: str
    value: str
    text: str
    choices: list[str] = field(default_factory=list)

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]

    @property
    def takes(self) -> str:
        """What a shell should offer as the value: choice, file, folder, pid, user, or nothing."""
        if self.choices:
            return "choice"
        if re.search(r"FILE|RUN|\.pl[a-z]+$", self.value):
            return "file"
        if re.search(r"DIR|FOLDER", self.value):
            return "folder"
        return self.value.lower() if self.value in ("PID", "USER") else ""


@dataclass
class Command:
    name: str
    summary: str
    usage: list[str]
    options: list[Option]


@dataclass
class Program:
    name: str
    version: str
    summary: str
    usage: list[str]
    commands: list[Command]
    examples: list[str] = field(default_factory=list)


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def usage_of(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n\n")[0].removeprefix("Usage:").splitlines()]


def choices_in(text: str) -> list[str]:
    """The words of a help that begins as "table (default), csv or json" does."""
    listing = re.sub(r" \(.*?\)|(?<=or )[\w-]+: ", "", text.split(";")[0]).split(": ")[-1]
    items = [re.sub(r" (for|as) .*", "", item) for item in re.split(r",? or |, | and ", listing)]
    words = [item for item in items if re.fullmatch(r"[a-z][a-z-]*", item) and item != "more"]
    return words if len(words) > 1 and words[0] == items[0] else []


def options_in(text: str) -> list[Option]:
    options: list[Option] = []
    for line in text.splitlines():
        rest = line.lstrip()
        if rest.startswith("-") and 0 < len(line) - len(rest) <= DEEPEST_OPTION:
            on_line = []
            while found := OPTION.match(rest):
                on_line.append(Option(found[2], found[1] or "", found[3] or "", ""))
                rest = rest[found.end() :]
                if not found[0].endswith(", "):
                    break
            for option in on_line:
                option.text = rest
            options += on_line
        elif options and len(line) - len(rest) > DEEPEST_OPTION:
            options[-1].text = f"{options[-1].text} {rest}".strip()
    for option in options:
        option.choices = choices_in(option.text) if option.value else []
    return options


def all_choices(program: Path, command: str, option: Option) -> list[str]:
    """Where the help names only some, the refusal of a wrong one names all."""
    words: list[str | Path] = [program, command, "nothing", f"--{option.name}", "?"]
    refusal = subprocess.run(words, check=False, capture_output=True, text=True).stderr
    listed = re.search(r"one of: (.*)", refusal)
    return listed[1].split(", ") if listed else option.choices


def read_command(program: Path, name: str) -> Command:
    text = output_of(program, name, "--help")
    options = options_in(text)
    for option in options:
        if option.choices and " and more" in option.text:
            option.choices = all_choices(program, name, option)
    return Command(name, text.split("\n\n")[1].strip(), usage_of(text), options)


def describe(program: Path, text: str, commands: list[Command]) -> Program:
    version = output_of(program, "--version").split()[-1]
    examples = re.findall(rf"^  ({program.name} .*)", text, re.MULTILINE)
    summary = text.split("\n\n")[1].strip()
    return Program(program.name, version, summary, usage_of(text), commands, examples)


def read_pathline(program: Path) -> Program:
    text = output_of(program, "--help")
    names = [match[1] for line in text.splitlines() if (match := COMMAND.fullmatch(line))]
    return describe(program, text, [read_command(program, name) for name in names])


def read_agent(program: Path) -> Program:
    """Its one page of help has a paragraph for each command, which starts with the name."""
    text = output_of(program, "--help")
    commands = []
    for usage in usage_of(text):
        name = usage.split()[1]
        paragraph = next(part for part in text.split("\n\n") if part.startswith(f"{name} "))
        summary = paragraph.split(":\n")[0].replace("\n", " ").removeprefix(f"{name} ")
        commands.append(Command(name, summary, [usage], options_in(paragraph)))
    return describe(program, text, commands)
