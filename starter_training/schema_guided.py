"""Give MultiWOZ's labels to the turns of Schema-Guided Dialogue that ask for the same things."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from armilu.notation import Act, Meaning, Turn
from armilu.training.augment.edits import replace_span
from pretraining.corpora import schema_guided
from pretraining.task import INFORM

#: The domain of each kind of service. A bus stands for a train.
_DOMAINS = {"Restaurants": "Restaurant", "Hotels": "Hotel", "Buses": "Train", "RideSharing": "Taxi"}
#: MultiWOZ's name for each slot. The town of a hotel or a restaurant is no act there.
_INFORMED = {
    "Restaurant": "restaurant_name:Name date:Day time:Time party_size:People price_range:Price cuisine:Food city:",
    "Hotel": "hotel_name:Name check_in_date:Day number_of_days:Stay star_rating:Stars number_of_adults:People "
    "destination: location: where_to:",
    "Train": "from_location:Depart origin:Depart to_location:Dest destination:Dest leaving_date:Day departure_date:Day "
    "leaving_time:Leave departure_time:Leave travelers:People group_size:People",
    "Taxi": "destination:Dest",
}
_REQUESTED = {"phone_number": "Phone", "street_address": "Addr", "address": "Addr", "cuisine": "Food"}
_REQUESTED |= {"price_range": "Price", "price_per_night": "Price"}
_BUS = re.compile(r"(?i)\bbus(s?es)?\b")


def schema_guided_turns(folder: Path) -> Iterator[Turn]:
    """Yield each turn whose acts all have a counterpart. Only one that opens a request is given without its context."""
    for task in schema_guided(folder):
        if domain := _DOMAINS.get(task.name.partition("_")[0]):
            opening = [turn for turn in task.examples if turn.meaning.frames[0].intent in task.schema.intents]
            later = [turn for turn in task.turns if turn.meaning.frames[0].intent not in task.schema.intents]
            for turn in opening + later:
                if acts := _acts(turn, domain, is_opening=not turn.context):
                    yield _about_trains(replace(turn, meaning=Meaning.from_acts(acts)))


def _acts(turn: Turn, domain: str, is_opening: bool) -> list[Act]:
    intent, slots = turn.meaning.frames[0].intent, dict(pair.split(":") for pair in _INFORMED[domain].split())
    if requested := _REQUESTED.get(intent.removeprefix("ask_")):
        return [Act(f"{domain}-Request", requested, "?")]
    acts = [act for act in turn.meaning.acts(turn.text) if act.slot]
    if not (is_opening or intent == INFORM) or any(act.slot not in slots for act in acts):
        return []
    kept = [act._replace(intent=f"{domain}-Inform", slot=name) for act in acts if (name := slots[act.slot or ""])]
    return kept or [Act(f"{domain}-Inform")] * is_opening


def _about_trains(turn: Turn) -> Turn:
    def train(bus: re.Match[str]) -> str:
        return "trains" if bus[1] else "train"

    for bus in reversed(list(_BUS.finditer(turn.text))):
        if not any(act.start is not None and act.start <= bus.start() < (act.end or 0) for act in turn.meaning.acts()):
            turn = replace_span(turn, bus.span(), train(bus))
    return replace(turn, context=tuple(_BUS.sub(train, earlier) for earlier in turn.context))
