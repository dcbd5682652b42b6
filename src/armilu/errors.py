"""The errors that a user can put right. Each message is one line that names the place and the cause."""


class ArmiluError(Exception):
    """The base class of every error that ARMILU raises on purpose."""


class GraphError(ArmiluError, ValueError):
    """Some text is not a well-formed ARMILU graph. `cause`, `line` and `column` say why and where."""

    def __init__(self, cause: str, line: int, column: int) -> None:
        super().__init__(cause, line, column)
        self.cause, self.line, self.column = cause, line, column

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.cause}"


class DataError(ArmiluError, ValueError):
    """A corpus, a dataset, a setting or an input cannot be used."""


class MalformedReferenceError(DataError):
    """A reference is malformed, so nothing can be scored against it. `row` counts from 1."""

    def __init__(self, row: int, fault: GraphError) -> None:
        super().__init__(row, fault)
        self.row, self.fault = row, fault

    def __str__(self) -> str:
        return f"the reference in row {self.row} is malformed at its {self.fault}"


class ModelError(ArmiluError):
    """A model cannot be loaded, trained or exported."""


class HubError(ArmiluError):
    """A name is neither a folder nor a repository on the Hugging Face Hub, or an upload failed."""


class MissingExtraError(ArmiluError, ImportError):
    """A library from one of the package's extras is not installed. The message gives the command that installs it."""


def reason(error: BaseException) -> str:
    """Describe another library's error in a few words, to go inside a one-line message."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
