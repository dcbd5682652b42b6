"""The command `armilu serve`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from armilu.cli.options import Command, add_locale, add_model, add_recogniser


def serve(options: Namespace) -> None:
    """Put a model behind HTTP, for your own programs or in place of Rasa's NLU server."""
    from armilu.models.loading import load
    from armilu.serving import server

    settings = {"locale": options.locale, "recogniser": options.recogniser}
    loader = partial(load, options.model, options.device, options.precision, **settings)
    server.serve(
        loader, options.host, options.port, options.token, options.cors, options.workers, options.model or "starter"
    )


def _serve_options(parser: ArgumentParser) -> None:
    add_model(parser)
    add_locale(parser)
    add_recogniser(parser)
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1; any but loopback needs a token")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    parser.add_argument("--token", help="what clients must send; default: ARMILU_TOKEN, which other users cannot see")
    about = "let pages from this origin, such as https://example.com, call the server; can be repeated"
    parser.add_argument("--cors", action="append", default=[], metavar="ORIGIN", help=about)
    about = "how many processes answer, each with its own copy of the model; default: 1"
    parser.add_argument("--workers", type=int, default=1, metavar="N", help=about)


SERVE = Command(serve, _serve_options)
