"""Writes man pages."""

import re
import time

from dist.archives import BUILD_TIME
from dist.help_text import Command, Option, Program

EXIT_STATUSES = {
    "0": "Done. Warnings leave the status at 0.",
    "1": "It failed. The message gives the cause and a remedy.",
    "2": "Wrong usage.",
    "3": "`pathline compare --fail-above` found a regression.",
}
MANUAL = "The manual starts at share/doc/pathline/README.md in the installation."


def escape(text: str) -> str:
    """Also keeps a line from starting as a request does, and makes `code` bold."""
    plain = text.replace("\\", r"\e").replace("-", r"\-")
    return re.sub(r"^(?=[.'])", r"\\&", re.sub(r"`(.*?)`", r"\\fB\1\\fR", plain))


def opening(name: str, version: str, summary: str, usage: list[str]) -> list[str]:
    day = time.strftime("%Y-%m-%d", time.gmtime(BUILD_TIME))
    synopsis = [re.sub(r"^[a-z -]*[a-z](?= )", r"`\g<0>`", line) for line in usage]
    return [
        f'.TH {escape(name.upper())} 1 {day} "Pathline {version}" "Pathline Manual"',
        *(".nh", ".ad l", ".SH NAME"),
        escape(f"{name} - {summary[0].lower()}{summary[1:].removesuffix('.')}"),
        ".SH SYNOPSIS",
        "\n.br\n".join(map(escape, synopsis)),
    ]


def option_entry(option: Option) -> list[str]:
    tag = escape(", ".join(f"`{spelling}`" for spelling in option.spellings))
    text = option.text
    if " and more" in text:
        text += f". All of them: {', '.join(option.choices)}"
    return [".TP", tag + rf" \fI{escape(option.value)}\fR" * bool(option.value), escape(text)]


def option_entries(command: Command) -> list[str]:
    return [line for option in command.options for line in option_entry(option)]


def page(lines: list[str], related: list[str]) -> str:
    see_also = ",\n".join(f".BR {escape(name)} (1)" for name in related)
    return "\n".join([*lines, ".SH SEE ALSO", see_also, ".PP", escape(MANUAL), ""])


def pathline_pages(program: Program) -> dict[str, str]:
    pages = {}
    overview = opening(program.name, program.version, program.summary, program.usage)
    overview.append(".SH COMMANDS")
    for command in program.commands:
        name = f"{program.name}-{command.name}"
        lines = opening(name, program.version, command.summary, command.usage)
        pages[name] = page([*lines, ".SH OPTIONS", *option_entries(command)], [program.name])
        overview += [".TP", escape(f"`{command.name}`"), escape(command.summary)]
    overview.append(".SH EXIT STATUS")
    for status, meaning in EXIT_STATUSES.items():
        overview += [".TP", status, escape(meaning)]
    overview += [".SH EXAMPLES", ".nf", *map(escape, program.examples), ".fi"]
    return pages | {program.name: page(overview, [*pages, "pathline-agent"])}


def agent_pages(program: Program) -> dict[str, str]:
    lines = opening(program.name, program.version, program.summary, program.usage)
    lines.append(".SH COMMANDS")
    for command in program.commands:
        lines += [f".SS {command.name}", escape(f"It {command.summary}."), *option_entries(command)]
    return {program.name: page(lines, ["pathline", "pathline-record"])}
