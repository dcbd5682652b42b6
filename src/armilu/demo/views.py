"""The HTML of the demo: the page for a model, and the parts that show one parse. Jinja escapes all that they quote."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from armilu.demo.examples import example_turns, listed_values
from armilu.models.config import UNCALIBRATED, ModelConfig
from armilu.models.parser import Parse
from armilu.notation import dumps
from armilu.notation.drawing import draw, highlight_values
from armilu.notation.frame import NO_SLOT, ParsedAct, fold

#: The folder of the templates, the styles and the scripts.
PAGE = Path(__file__).parent / "page"


class Views:
    """Renders the demo for one model."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._templates = Environment(loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined)
        self._templates.globals |= {"config": config, "calibrated": tuple(config.calibration) != UNCALIBRATED}

    def page(self, name: str, microphone: bool) -> str:
        """Render the whole page, with no conversation yet."""
        ontology = self._config.ontology.slots
        intents = {intent: [slot for slot in slots if slot != NO_SLOT.name] for intent, slots in ontology.items()}
        return self._templates.get_template("index.html").render(
            name=name,
            microphone=microphone,
            examples=example_turns(self._config),
            intents=intents,
            slots={slot for slots in intents.values() for slot in slots},
            listed_values=partial(listed_values, self._config),
        )

    def turn(self, parse: Parse) -> str:
        """Render a turn of the conversation, with its values marked, after what the assistant said before it."""
        captioned = [act._replace(slot=" → ".join([act.slot or "", *readings(act)[:1]])) for act in parse.acts]
        pieces = highlight_values(parse.text, captioned)
        return self._templates.get_template("turn.html").render(parse=parse, pieces=pieces)

    def result(self, parse: Parse) -> str:
        """Render a parse's acts, graph and JSON."""
        return self._templates.get_template("result.html").render(
            parse=parse,
            readings=readings,
            drawings={"wide": draw(parse.meaning.frames), "narrow": draw(parse.meaning.frames, narrow=True)},
            penman=dumps(parse.meaning, 4),
            json=json.dumps(parse.to_dict(), indent=2, ensure_ascii=False),
        )


def readings(act: ParsedAct) -> list[str]:
    """Write an act's resolved value and its alternatives, or else its canonical value.

    The list is empty if it would only repeat the act's words.

    >>> readings(ParsedAct("Pay", "sum", "a fiver", None, 0, 7, 1, {"type": "money", "value": 5, "currency": "GBP"}))
    ['5 GBP']
    """
    found = [act.canonical] if act.canonical else []
    if resolved := act.resolved:
        values = [resolved["value"], *resolved.get("alternatives", ())]
        if "grain" in resolved and len(values) > 1:  # The first alternative of a week or a month is its last day.
            values[:2] = [{"from": values[0], "to": values[1]}]
        found = [f"{_written(value)} {resolved.get('currency') or ''}".strip() for value in values]
    return [] if list(map(fold, found)) == [fold(act.value or "")] else found


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{side} {end}" for side, end in value.items() if end is not None)
    return str(value)
