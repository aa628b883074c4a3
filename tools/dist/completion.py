"""Writes completion for bash and zsh."""

import re
import shlex
from string import Template

from dist.help_text import Command, Option, Program

BASH = Template("""\
# bash completion for $program, written from its --help.
$function() {
    local word=$${COMP_WORDS[COMP_CWORD]} before=$${COMP_WORDS[COMP_CWORD - 1]} index offer=(-f)
    # bash splits --option=value into three words.
    [[ $$word != = ]] || word=
    [[ $$before != = ]] || before=$${COMP_WORDS[COMP_CWORD - 2]}
    for ((index = 2; index < COMP_CWORD; index++)); do
        if [[ $${COMP_WORDS[index]} == -- ]] && declare -F _command_offset >/dev/null; then
            _command_offset $$((index + 1))
            return
        fi
    done
    if ((COMP_CWORD == 1)); then
        offer=(-W '$commands --help --version')
    else
        case "$${COMP_WORDS[1]} $$before $$word" in
$cases
        esac
    fi
    [[ $${offer[0]} == -[fd] ]] && compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$${offer[@]}" -- "$$word")
}
complete -F $function $program
""")
BASH_OFFERS = {
    "file": "-f",
    "folder": "-d",
    "user": "-u",
    "pid": '-W "$(cd /proc && echo [0-9]*)"',
    "": "-W ''",
}

ZSH = Template("""\
#compdef $program
# Written from the program's --help.
if (( CURRENT == 2 )); then
    local -a subcommands=(
$commands
    )
    _describe command subcommands
    return
fi
shift words
(( CURRENT-- ))
local separator=$${words[(i)--]}
if (( separator < CURRENT )); then
    shift $$separator words
    (( CURRENT -= separator ))
    _normal
    return
fi
case $$words[1] in
$cases
esac
""")
ZSH_OFFERS = {"file": "_files", "folder": "_files -/", "user": "_users", "pid": "_pids", "": " "}


def bash_cases(command: Command) -> list[str]:
    cases = []
    for option in command.options:
        if option.value:
            pattern = " | ".join(f"'{command.name} {word} '*" for word in option.spellings)
            offer = BASH_OFFERS.get(option.takes, f"-W '{' '.join(option.choices)}'")
            cases.append(f"{pattern}) offer=({offer}) ;;")
    names = " ".join(f"--{option.name}" for option in command.options)
    return [*cases, f"'{command.name} '*' -'*) offer=(-W '{names}') ;;"]


def for_bash(program: Program) -> str:
    cases = [case for command in program.commands for case in bash_cases(command)]
    return BASH.substitute(
        program=program.name,
        function="_" + program.name.replace("-", "_"),
        commands=" ".join(command.name for command in program.commands),
        cases="\n".join(" " * 12 + case for case in cases),
    )


def zsh_specifications(option: Option) -> list[str]:
    text = re.sub(r"[][\\]", r"\\\g<0>", option.text)
    offer = ZSH_OFFERS.get(option.takes, f"({' '.join(option.choices)})")
    value = ":{}:{}".format(option.value.replace(":", r"\:"), offer) if option.value else ""
    return [
        f"*{word}{'=' if value and word.startswith('--') else ''}[{text}]{value}"
        for word in option.spellings
    ]


def zsh_case(command: Command) -> str:
    words = [word for option in command.options for word in zsh_specifications(option)]
    arguments = "".join(f" \\\n            {shlex.quote(w)}" for w in [*words, "*:file:_files"])
    return f"    {command.name})\n        _arguments{arguments}\n        ;;"


def for_zsh(program: Program) -> str:
    described = (shlex.quote(f"{each.name}:{each.summary}") for each in program.commands)
    return ZSH.substitute(
        program=program.name,
        commands="\n".join(" " * 8 + line for line in described),
        cases="\n".join(map(zsh_case, program.commands)),
    )
