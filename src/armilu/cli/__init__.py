"""The `armilu` command. Each subcommand is a module with `add_options` and `run`, and imports its libraries late."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from armilu.cli import build, compare, demo, evaluate, export, parse, push, reproduce, score, train
from armilu.errors import ArmiluError
from armilu.version import __version__

_COMMANDS = (parse, build, train, evaluate, compare, score, export, push, reproduce, demo)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. A user's mistake is one line on standard error and a non-zero status."""
    parser = _Parser(prog="armilu", description="Parse dialogue turns into graphs of intents, slots and values.")
    parser.add_argument("--version", action="version", version=f"armilu {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        command.set_defaults(run=module.run)
        module.add_options(command)
    options = parser.parse_args(arguments)
    # oneDNN keeps kernels for 1,024 shapes, so memory would climb through a long job. A batch reuses only a few.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "64")
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ArmiluError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print(f"armilu: {cause}", file=sys.stderr)
        return 1
    return 0
