"""The errors that users are meant to see."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Input that cannot give an answer. The message names the file, the cause and the remedy."""


def import_extra(module: str, *, extra: str) -> ModuleType:
    """Import a module of an optional extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the '{extra}' extra. In the idiovox folder, run: pip install \".[{extra}]\""
        ) from error
