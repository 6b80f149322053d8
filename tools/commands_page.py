"""Writes docs/commands.md from the commands' own help:  make docs/commands.md"""

from collections import Counter
from inspect import cleandoc
from pathlib import Path

import click

from acceptance.cli import COMMANDS, commands

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
OPENING = """\
# Commands

<!-- Written by `make docs/commands.md`. Change the help in acceptance/cli/, not this page. -->

`acceptance COMMAND --help` says more, with examples. An output's path may be `-`, for standard output.
The exit codes are [with the gate](ci.md#exit-codes).
"""
COMPLETION = """\
## Shell completion

```sh
eval "$(_ACCEPTANCE_COMPLETE=bash_source acceptance)"   # or zsh_source
_ACCEPTANCE_COMPLETE=fish_source acceptance | source
```
"""

Option = tuple[str, str]  # how it is typed, and its help


def page() -> str:
    """Each command with its own options. An option that several have is explained once, at the end."""
    root = click.Context(commands, info_name="acceptance")
    contexts = [click.Context(commands.get_command(root, name), root, name) for name in COMMANDS]
    uses = Counter(option for context in contexts for option in _options(context))
    shared = [option for option, count in uses.items() if count > 1]
    sections = [_section(context, shared) for context in contexts]
    return "\n".join([OPENING, *sections, "## Shared options\n", _listed(shared), COMPLETION])


def _options(context: click.Context) -> list[Option]:
    options = (param for param in context.command.params if isinstance(param, click.Option))
    records = (option.get_help_record(context) for option in options)
    return [record for record in records if record]


def _section(context: click.Context, shared: list[Option]) -> str:
    command, options = context.command, _options(context)
    arguments = command.collect_usage_pieces(context)[1:]
    flags = [f"[{typed.split()[0]}]" for typed, text in options if (typed, text) in shared]
    usage = " ".join([context.command_path, *arguments, *flags])
    summary = cleandoc(command.help).partition("\n")[0]
    particular = _listed([option for option in options if option not in shared])
    return f"## {context.info_name}\n\n`{usage}`\n\n{summary}\n\n{particular}".rstrip() + "\n"


def _listed(options: list[Option]) -> str:
    listed = "".join(f"- `{typed}`: {' '.join(text.split())}\n" for typed, text in options)
    return listed.replace("; - is standard output", "")  # the opening says so once


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
