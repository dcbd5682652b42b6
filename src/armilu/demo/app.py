"""The Gradio app: a dialogue goes in, and the parse of its last turn comes out."""

from typing import Any

from armilu.errors import ArmiluError
from armilu.extras import needs_extra
from armilu.models.parser import Parser
from armilu.notation import dumps
from armilu.notation.drawing import draw, highlight_values

with needs_extra("demo", "the demo"):
    import gradio

#: The most lines of a pasted dialogue that are given to the parser as context.
_MAX_TURNS = 200
_EXAMPLES = [
    "I'd like a moderately priced hotel in the north with free parking.",
    "I need a restaurant.\nWhat kind of food?\nItalian, please. And what is the address?",
]


def build_app(parser: Parser, examples: bool) -> gradio.Blocks:
    """Build the app for a parser. `examples` adds some travel dialogues, which suit the starter model only."""

    def show(dialogue: str) -> tuple[Any, ...]:
        *context, text = [line.strip() for line in dialogue.splitlines() if line.strip()] or [""]
        try:
            parse = parser.parse(text, context[-_MAX_TURNS:])
        except ArmiluError as error:
            raise gradio.Error(str(error), print_exception=False) from None
        return (
            highlight_values(text, parse.acts),
            draw(parse.meaning.frames),
            dumps(parse.meaning, 4),
            f"{parse.confidence:.0%}",
        )

    with gradio.Blocks(title="ARMILU", analytics_enabled=False) as app:
        gradio.Markdown("# ARMILU\nType a dialogue, a turn on each line, ending with the user's. That turn is parsed.")
        dialogue = gradio.Textbox(label="Dialogue", lines=4, autofocus=True)
        button = gradio.Button("Parse", variant="primary")
        spans = gradio.HighlightedText(label="Values", elem_id="values")
        picture = gradio.HTML(elem_id="graph")
        with gradio.Row():
            graph = gradio.Textbox(label="Graph", scale=4, interactive=False)
            confidence = gradio.Textbox(label="Confidence", interactive=False)
        gradio.on(
            [button.click, dialogue.submit], show, dialogue, [spans, picture, graph, confidence], api_name="parse"
        )
        if examples:
            gradio.Examples(_EXAMPLES, dialogue, cache_examples=False)
    return app


def serve(app: gradio.Blocks, port: int | None) -> None:
    """Serve the app on the loopback address, print its address, and wait until Ctrl-C."""
    app.launch(server_name="127.0.0.1", server_port=port, share=False, quiet=True, prevent_thread_lock=True)
    print(app.local_url, flush=True)
    app.block_thread()
