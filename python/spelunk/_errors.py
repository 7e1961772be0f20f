"""Exceptions and warnings."""

import inspect
import json
import os
import warnings


class Error(Exception):
    """Why there is no result. `path`, `line` and `column` are the place of a mistake, as far as it has one."""

    path: str | None = None
    line: int | None = None
    column: int | None = None


class ModelError(Error):
    """A model has a mistake, or is past a limit on sizes."""


class FormulaError(Error):
    """A formula has a mistake."""


class ModelFault(Error):
    """A step of the model faults, where steps are asked for. A search has its fault in its result instead."""


class Incomplete(Error):
    """What is only of use whole was cut short. `stopped` says by what."""

    def __init__(self, message: str, stopped: str | None = None) -> None:
        super().__init__(message)
        self.stopped = stopped


class ModelWarning(UserWarning):
    """A model or a formula may not be what its author meant, or a search is slower than it could be."""


def cut_short(message: str, stopped: str) -> BaseException:
    return KeyboardInterrupt() if stopped == "interrupt" else Incomplete(message, stopped)


def of_failure(text: str) -> BaseException:
    """The exception for an error of the library."""
    failure = json.loads(text)
    kind, message = failure["kind"], failure["message"]
    if kind == "io":
        errno = failure["errno"]
        return OSError(message) if errno is None else OSError(errno, os.strerror(errno), failure["path"])
    classes = {"model": ModelError, "formula": FormulaError, "other": Error}
    if kind not in classes:
        return cut_short(message, kind)
    error = classes[kind](f"{message}\nhelp: {failure['help']}" if failure.get("help") else message)
    error.path = failure.get("path")
    error.line, error.column = failure.get("position") or (None, None)
    return error


def warn(message: str) -> None:
    """Warns at the line that has called the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ModelWarning, stacklevel=level)
