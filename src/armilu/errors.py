"""Errors that a user can mend. Each message is one line that names the place and the cause."""


class ArmiluError(Exception):
    """The base of every error that ARMILU raises on purpose."""


class GraphError(ArmiluError, ValueError):
    """Text that is not a well-formed ARMILU graph."""

    def __init__(self, cause: str, line: int, column: int) -> None:
        super().__init__(cause, line, column)
        self.cause, self.line, self.column = cause, line, column

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.cause}"


class DataError(ArmiluError, ValueError):
    """A corpus, dataset or input that cannot be used."""


class MalformedReferenceError(DataError):
    """A reference that cannot be scored against. Rows count from 1."""

    def __init__(self, row: int, fault: GraphError) -> None:
        super().__init__(row, fault)
        self.row, self.fault = row, fault

    def __str__(self) -> str:
        return f"the reference in row {self.row} is malformed at its {self.fault}"


class ModelError(ArmiluError):
    """A model that cannot be found, read or trained."""


class HubError(ArmiluError):
    """An upload that the Hugging Face Hub refused or that did not finish."""


def reason(error: BaseException) -> str:
    """Another library's error as part of a one-line message."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
