"""The `armilu` command. A subcommand only declares its options, calls the package, and prints the result."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from armilu.cli.demo import DEMO
from armilu.cli.evaluation import COMPARE, EVALUATE, SCORE
from armilu.cli.parsing import PARSE
from armilu.cli.serving import SERVE
from armilu.cli.sharing import BUILD, EXPORT, PUSH
from armilu.cli.training import REPRODUCE, TRAIN
from armilu.errors import ArmiluError
from armilu.version import __version__

COMMANDS = (PARSE, SERVE, BUILD, TRAIN, EVALUATE, COMPARE, SCORE, EXPORT, PUSH, REPRODUCE, DEMO)


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Report a wrong option in one line, without the usage text."""
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A user's mistake is one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, a pipe or a file would otherwise get a code page.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    options = _argument_parser(arguments).parse_args(arguments)
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The program that reads the output, such as `head`, has stopped reading.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ArmiluError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print(f"armilu: {cause}", file=sys.stderr)
        return 1
    return 0


def _argument_parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    """List every command, but declare only the options of the one that was asked for, since some take time to load."""
    about = "Parse dialogue turns into graphs of intents, slots and values."
    parser = _ArgumentParser(prog="armilu", description=about, suggest_on_error=True)
    parser.add_argument("--version", action="version", version=f"armilu {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for run, add_options in COMMANDS:
        command = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__, suggest_on_error=True)
        command.set_defaults(run=run)
        if run.__name__ in arguments:
            add_options(command)
    return parser
