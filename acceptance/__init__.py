"""Do these test results show that the system meets its safety requirements?"""

from importlib import import_module
from typing import TYPE_CHECKING

from acceptance.errors import AcceptanceError, InputError, InternalError
from acceptance.verdict import Verdict
from acceptance.version import __version__

if TYPE_CHECKING:
    from acceptance.api.bound import bound as bound
    from acceptance.api.check import check as check
    from acceptance.api.curves import curves as curves
    from acceptance.api.diff import diff as diff
    from acceptance.api.diff import history as history
    from acceptance.api.explore import explore as explore
    from acceptance.api.failing_rows import failing_rows as failing_rows
    from acceptance.api.lint import lint as lint
    from acceptance.api.match import match as match
    from acceptance.api.pack import pack as pack
    from acceptance.api.pack import sign as sign
    from acceptance.api.plan import plan as plan
    from acceptance.api.result import CheckResult as CheckResult
    from acceptance.api.result import read_result as read_result
    from acceptance.api.sample import sample as sample
    from acceptance.api.selftest import selftest as selftest
    from acceptance.api.threshold import threshold as threshold
    from acceptance.api.verify import verify as verify

__all__ = [
    "AcceptanceError",
    "CheckResult",
    "InputError",
    "InternalError",
    "Verdict",
    "__version__",
    "bound",
    "check",
    "curves",
    "diff",
    "explore",
    "failing_rows",
    "history",
    "lint",
    "match",
    "pack",
    "plan",
    "read_result",
    "sample",
    "selftest",
    "sign",
    "threshold",
    "verify",
]

# Each name's module under acceptance.api. It is imported on first use, which keeps start-up quick.
_LAZY = {
    "plan": "plan",
    "lint": "lint",
    "failing_rows": "failing_rows",
    "match": "match",
    "sample": "sample",
    "explore": "explore",
    "curves": "curves",
    "threshold": "threshold",
    "bound": "bound",
    "check": "check",
    "read_result": "result",
    "CheckResult": "result",
    "selftest": "selftest",
    "verify": "verify",
    "diff": "diff",
    "history": "diff",
    "pack": "pack",
    "sign": "pack",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'acceptance' has no attribute '{name}'")
    return getattr(import_module(f"acceptance.api.{_LAZY[name]}"), name)
