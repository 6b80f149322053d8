"""The template environment that every HTML page shares. Templates extend `base.html`."""

from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from acceptance.formats.common import numbers
from acceptance.formats.common.text import harmless
from acceptance.version import __version__


class _Compiled(FileSystemBytecodeCache):
    """Compiled templates, which lie beside Python's own compiled code if that folder can be written."""

    def __init__(self) -> None:
        folder = Path(cache_from_source(__file__)).parent
        super().__init__(str(folder), f"%s.{__version__}.jinja-{jinja2.__version__}")

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def render_page(template: str, /, **context: Any) -> str:
    """One offline file. Every value is escaped, and templates have the module `numbers` and `badge`."""
    return harmless(_environment().get_template(template).render(context))


@cache
def badge(verdict: str, word: str | None = None) -> Markup:
    """A verdict as a symbol and a word, as well as a colour."""
    return Markup('<b class="badge {}">{}</b>').format(verdict, word or verdict.upper())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("acceptance.formats"),
        bytecode_cache=_Compiled(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(numbers=numbers, badge=badge, version=__version__)
    return environment
