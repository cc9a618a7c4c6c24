"""The exceptions that pyreason raises."""


class PyreasonError(Exception):
    """The root of all errors. Its message is written for the user."""


class InputError(PyreasonError):
    """A file, goal or option is at fault. The message starts with the file and line, where they are known."""

    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        place = "" if file is None else f"{file}: " if line is None else f"{file}:{line}: "
        super().__init__(place + cause)
        self.cause = cause
        self.file = None if file is None else str(file)
        self.line = line


class SetupError(PyreasonError):
    """Something that pyreason needs is missing. The message says how to get it."""


class OverBudget(PyreasonError):
    """A budget ran out, in work where a part of the result would mislead."""
