"""Writes the man pages and the completion of the programs in one folder into another, as share/."""

import sys
from pathlib import Path

from dist import completion, help_text, man_pages
from dist.archives import write


def main(programs: Path, share: Path) -> None:
    pathline = help_text.read_pathline(programs / "pathline")
    agent = help_text.read_agent(programs / "pathline-agent")
    for name, text in (man_pages.pathline_pages(pathline) | man_pages.agent_pages(agent)).items():
        write(share / "man/man1" / f"{name}.1", text)
    for program in (pathline, agent):
        write(share / "bash-completion/completions" / program.name, completion.for_bash(program))
        write(share / "zsh/site-functions" / f"_{program.name}", completion.for_zsh(program))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
