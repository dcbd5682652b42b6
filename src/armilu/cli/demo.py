"""The command `armilu demo`."""

from argparse import ArgumentParser, Namespace

from armilu.cli.options import Command, add_model, add_public


def demo(options: Namespace) -> None:
    """Try a model in the browser, or put that page on the Hub as a Space."""
    from armilu.demo.app import build_app
    from armilu.demo.launch import free_port, serve
    from armilu.demo.space import push_space
    from armilu.extras import is_installed
    from armilu.models.loading import load

    if options.push_to_hub:
        print(push_space(options.model, options.push_to_hub, options.public))
    else:
        port = free_port(options.port)
        parser = load(options.model, options.device, options.precision)
        serve(build_app(parser, options.model, microphone=is_installed("speech")), port)


def _demo_options(parser: ArgumentParser) -> None:
    add_model(parser)
    about = "the port on 127.0.0.1; default: the first free one from 7860; 0 takes any free one"
    parser.add_argument("--port", type=int, help=about)
    parser.add_argument("--push-to-hub", metavar="REPO", help="upload the page as a Space, instead of serving it")
    add_public(parser)


DEMO = Command(demo, _demo_options)
