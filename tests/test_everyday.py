"""The default recipe with the shipped base: what it understands that no example shows."""

import pytest

import armilu

pytestmark = pytest.mark.slow

EXAMPLES = """\
nlu:
- intent: book_ferry
  examples: |
    - book a ferry from [Dover](from_port) to [Calais](to_port)
    - I need a crossing on [Monday](day)
    - get me a ticket to [Dublin](to_port) for [Friday](day)
    - I want to sail from [Hull](from_port)
    - reserve a place on the boat to [Bergen](to_port) from [Dover](from_port)
    - book a crossing with my [car](vehicle)
    - buy a ferry ticket for a [van](vehicle) [tomorrow](day)
    - book a ferry
- intent: cancel_booking
  examples: |
    - cancel my booking
    - cancel [FB20417](reference)
    - I want to cancel my trip on [Sunday](day)
    - please call off booking [FB88310](reference)
    - delete my reservation
    - I can't travel, cancel it
- intent: weigh_luggage
  examples: |
    - can I bring a [20](weight)kg suitcase
    - is a [35](weight)kg bag allowed
    - what is the luggage limit
    - my trunk weighs [40](weight) kg, is that too heavy
- intent: send_receipt
  examples: |
    - send the receipt to [desk@example.com](email)
    - email my invoice to [a.b@example.org](email) please
    - I need a receipt
- intent: answer
  examples: |
    - [Tuesday](day)
    - from [Hull](from_port)
    - to [Calais](to_port)
    - a [car](vehicle)
    - it's [FB55102](reference)
- intent: greet
  examples: |
    - hello
    - hi there
    - good morning
- intent: approve
  examples: |
    - yes
    - 👍
    - that's right
- intent: reject
  examples: |
    - no
    - 👎
    - that's wrong
- synonym: van
  examples: |
    - minibus
- lookup: to_port
  examples: |
    - Hook of Holland
- regex: reference
  examples: |
    - FB\\d{5}
"""

CASES = [
    ("can you get me on a boat to Oslo", [], "book_ferry to_port=Oslo"),
    ("cancle my bookng", [], "cancel_booking"),
    ("My sister has broken her leg and it has all been rather a mess. Please cancel my trip.", [], "cancel_booking"),
    (
        "hello, cancel FB70021 and book a ferry on Saturday",
        [],
        "book_ferry day=Saturday; cancel_booking reference=FB70021; greet",
    ),
    ("Cork", ["book a ferry", "Where are you sailing from?"], "answer from_port=Cork"),
    ("Cork", ["book a ferry", "Where would you like to go to?"], "answer to_port=Cork"),
    ("yes", ["Shall I book a ferry to Calais on Monday?"], "approve"),
    ("book a ferry on Thursday, not Friday", [], "book_ferry day=Thursday"),
    ("don't cancel my booking, I need a receipt", [], "send_receipt"),
    ("book a ferry from Calais to Dover", [], "book_ferry from_port=Calais; book_ferry to_port=Dover"),
    ("book a ferry to Hook of Holland", [], "book_ferry to_port=Hook of Holland"),
    ("book a crossing with my minibus", [], "book_ferry vehicle=van"),
    ("can I bring a 12kg bag", [], "weigh_luggage weight=12"),
    ("send the receipt to first.last+x@corp.example.net.", [], "send_receipt email=first.last+x@corp.example.net"),
    ("👍", [], "approve"),
    ("👎", [], "reject"),
    ("what is the square root of nine", [], ""),
]


def written(acts):
    return "; ".join(sorted(f"{act.intent} {act.slot}={act.canonical}" if act.slot else act.intent for act in acts))


def test_a_few_plain_examples_give_a_model_of_everyday_turns(tmp_path):
    (tmp_path / "nlu.yml").write_text(EXAMPLES, encoding="utf-8")
    model = armilu.train(tmp_path / "nlu.yml", tmp_path / "model", precision="fp32")
    texts, contexts, expected = zip(*CASES, strict=True)
    parses = armilu.load(model).parse(texts, contexts)
    assert [written(parse.acts) for parse in parses] == list(expected)
    assert all(parse.confidence <= act.confidence <= 1 for parse in parses for act in parse.acts)
    assert "on other assistants" in (model.path / "README.md").read_text()
