"""How a job ends: in order when all ranks finish, and at once when one of them fails."""

import atexit
import sys
from types import TracebackType

from . import _core

_earlier_hook = sys.excepthook


def _end_job(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """Prints an exception that nothing caught, and ends the other ranks, which may be waiting."""
    _earlier_hook(kind, error, traceback)
    if hasattr(sys, "ps1") or sys.flags.inspect:
        return  # a prompt goes on after an exception
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        _core.end_job(130 if issubclass(kind, KeyboardInterrupt) else 1)


sys.excepthook = _end_job
atexit.register(_core.stop)
