"""Faults that a user can mend, told in one line."""

import difflib
import shlex
from collections.abc import Iterable
from importlib import metadata


class UserError(Exception):
    """The message names the cause, then the fix. The command line shows no traceback."""


class Stopped(BaseException):
    """A signal ended the run, after its state was saved. Like Ctrl-C, it ends a sweep too."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number


def suggest(name: str, known: Iterable[str]) -> str:
    """The nearest known name as a question, or else all of them."""
    known = sorted(known)
    near = difflib.get_close_matches(name, known, n=1)
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(known)}"


def install(extra: str) -> str:
    """The command that adds an extra. cogmaps is on no package index, so it names the packages."""
    lines = (
        line for found in metadata.distributions(name="cogmaps") for line in found.requires or ()
    )
    packages = sorted({line.partition(";")[0] for line in lines if f'extra == "{extra}"' in line})
    checkout = f"pip install '.[{extra}]'"
    return (
        f"pip install {shlex.join(packages)} (in a checkout, {checkout})" if packages else checkout
    )
