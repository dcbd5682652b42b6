"""The command `armilu parse`."""

from __future__ import annotations  # A signature names `Parser`, which is too slow to import here.

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from armilu.cli.options import Command, add_json, add_locale, add_model, add_recogniser
from armilu.data.formats import FORMATS, STREAM_FORMATS
from armilu.errors import DataError
from armilu.speech.forms import is_audio_file

if TYPE_CHECKING:
    from armilu.models.parser import Parser


def parse(options: Namespace) -> None:
    """Parse one turn, a dialogue, a file of turns, or recordings."""
    if recording := next(filter(is_audio_file, options.input or [options.text or ""]), None):
        raise DataError(f"{recording} is a recording; give it after --audio")
    if options.text is not None:
        _parse_turn(options)
    elif (_parse_recordings if options.audio else _parse_inputs)(options):
        raise SystemExit(1)


def _parse_turn(options: Namespace) -> None:
    parser, context = _load(options), options.context or []
    if options.dialogue:
        dialogue = parser.parse_dialogue([*context, options.text], "system" if len(context) % 2 else "user")
        print(json.dumps(dialogue.to_dict()) if options.json else dialogue)
    else:
        turn = parser.parse(options.text, context)
        print(json.dumps(turn.to_dict()) if options.json else turn)


def _parse_recordings(options: Namespace) -> int:
    if options.dialogue:
        raise DataError("--dialogue goes with a turn that is given as text")

    from armilu.cli.streaming import parse_recordings

    return parse_recordings(_load(options), options.audio, options.context or [])


def _parse_inputs(options: Namespace) -> int:
    if options.context or options.dialogue:
        raise DataError("--context and --dialogue go with one turn; with --input, give each line its own `context`")

    from armilu.cli.streaming import check_input, parse_input

    for name in options.input:
        check_input(name)
    parser = _load(options)
    return sum(parse_input(parser, name, options.format) for name in options.input)


def _load(options: Namespace) -> Parser:
    from armilu.models.loading import load

    settings = {"now": options.now, "locale": options.locale, "recogniser": options.recogniser}
    return load(options.model, options.device, options.precision, **settings)


def _parse_options(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("text", nargs="?", help="the user's turn")
    about = "rows, a turn on each line, or any source that `armilu build` reads; - is standard input; can be repeated"
    what.add_argument("--input", action="append", metavar="FILE", help=about)
    about = "recordings of a turn each, in WAV, FLAC, Ogg, MP3, M4A or WebM; - is standard input"
    what.add_argument("--audio", nargs="+", action="extend", metavar="FILE", help=about)
    about = f"the input's format, if it is not recognised: {', '.join(STREAM_FORMATS)}, or that of a source"
    parser.add_argument("--format", choices=(*STREAM_FORMATS, *FORMATS), metavar="FORMAT", help=about)
    parser.add_argument(
        "--context", action="append", metavar="TEXT", help="an earlier turn; repeat it, ending with the system's"
    )
    parser.add_argument("--dialogue", action="store_true", help="parse the context's user turns too, into one graph")
    about = "the time from which dates are resolved, such as 2027-03-01T09:00; default: the local time"
    parser.add_argument("--now", metavar="TIME", help=about)
    add_locale(parser)
    add_model(parser)
    add_recogniser(parser)
    add_json(parser)


PARSE = Command(parse, _parse_options)
