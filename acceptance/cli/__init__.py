"""The command line. Each command is a module that imports what is heavy only when it runs."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import click

from acceptance.cli.failure import exit_code_of
from acceptance.cli.process import tune_for_one_command
from acceptance.cli.stale import earlier_reports_removed
from acceptance.cli.streams import tolerate_any_encoding
from acceptance.errors import InputError
from acceptance.version import __version__
from acceptance.words import shorten, suggestion

COMMANDS = (
    "init",
    "lint",
    "check",
    "plan",
    "sample",
    "bound",
    "report",
    "diff",
    "history",
    "pack",
    "sign",
    "verify",
    "selftest",
    "threshold",
    "explore",
    "match",
    "schema",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"acceptance.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{shorten(args[0])}'. {suggestion(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> NoReturn:
        given = sys.argv[1:] if args is None else list(args)
        settings["standalone_mode"] = False

        def run() -> object:
            if "_ACCEPTANCE_COMPLETE" in os.environ:
                return click.Group.main(self, args, *more, **settings)
            with earlier_reports_removed(given):
                _check_source_date()
                # On Windows, whose shells do not, click expands globs only if `args` is left as None.
                return click.Group.main(self, args, *more, **settings)

        raise SystemExit(exit_code_of(run))


def _check_source_date() -> None:
    """NumPy reads this variable as it is imported, and crashes on anything but a number."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "0").strip()
    if not epoch:
        del os.environ["SOURCE_DATE_EPOCH"]
    elif not (epoch.isascii() and epoch.isdigit() and len(epoch) < 12):
        raise InputError(
            f"SOURCE_DATE_EPOCH is '{shorten(epoch)}'. Set it to whole seconds since 1970, or unset it."
        )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="acceptance")
def commands() -> None:
    """Check whether test results show that a system meets its safety requirements.

    \b
    Exit codes:
      0  pass          3  inconclusive       4  internal error
      1  fail          2  bad input or usage

    \b
    Examples:
      acceptance check release.yaml --html report.html
      acceptance bound 3/1000
      eval "$(_ACCEPTANCE_COMPLETE=bash_source acceptance)"   # completion; or zsh_source
    """


def main() -> None:
    tune_for_one_command()
    tolerate_any_encoding()
    commands(prog_name="acceptance")
