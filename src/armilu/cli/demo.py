"""Try a model in the browser, or put that page on the Hub as a Space."""

import importlib.util
from argparse import ArgumentParser, Namespace
from pathlib import Path

from armilu.cli.options import add_model, add_public
from armilu.errors import ArmiluError, DataError


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    add_model(parser)
    parser.add_argument(
        "--port", type=int, help="on this machine's loopback address; default: the first free from 7860"
    )
    parser.add_argument("--push-to-hub", metavar="REPO", help="make a Space of the page, in place of serving it")
    add_public(parser)


def run(options: Namespace) -> None:
    """Serve the page until Ctrl-C, or upload it."""
    if not importlib.util.find_spec("gradio"):
        raise ArmiluError('the demo needs Gradio; in a clone of ARMILU, run pip install ".[demo]"')
    from armilu.models.loading import load, model_folder

    if options.push_to_hub:
        from armilu.demo.space import space_files
        from armilu.hub.push import Repository

        if options.model and Path(options.model).exists():
            raise DataError(f"a Space cannot read {options.model}; upload it with `armilu push`, and give its Hub id")
        model_folder(options.model)
        hub = Repository(options.push_to_hub, "space", options.public, sdk="gradio")
        hub.push_files(space_files(options.model))
        print(hub.url)
        return
    from armilu.demo.app import build_app

    app = build_app(load(options.model, options.device, options.precision), examples=options.model is None)
    app.launch(server_name="127.0.0.1", server_port=options.port, share=False, quiet=True, prevent_thread_lock=True)
    print(app.local_url, flush=True)
    app.block_thread()
