"""A small made-up corpus in the MultiWOZ 2.3 layout."""

import itertools
import json
import zipfile


def turn(text, *acts, **extra):
    """A turn's record. An act is (intent, slot, value), with the words of its span as a fourth item if it has one."""
    tokens, record = text.split(), {"text": text, "dialog_act": {}, "span_info": []}
    for intent, slot, value, *words in acts:
        record["dialog_act"].setdefault(intent, []).append([slot, value])
        for span in (phrase.split() for phrase in words):
            first = next(n for n in range(len(tokens)) if tokens[n : n + len(span)] == span)
            record["span_info"].append([intent, slot, value, first, first + len(span) - 1])
    return record | extra


def dialogues():
    prices = {"cheap": "cheap", "expensive": "expensive", "moderately priced": "moderate"}
    choices = itertools.product(prices.items(), ["north", "south", "east", "west"], ["monday", "friday"])
    for number, ((words, price), area, day) in enumerate(choices):
        log = [
            turn(
                f"I need a {words} hotel in the {area} .",
                ("Hotel-Inform", "Price", price, words),
                ("Hotel-Inform", "Area", area, area),
            ),
            turn(f"Is {day} good ?"),
            turn(
                "Yes , with parking . What 's the address ?",
                ("Hotel-Inform", "Parking", "yes"),
                ("Hotel-Request", "Addr", "?"),
            ),
            turn("It is on the hill ."),
            turn("Thank you !", ("general-thank", "none", "none")),
        ]
        yield f"D{number:02}.json", {"log": log}


def write_archive(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("MultiWOZ2_3/data.json", json.dumps(content))
    return path


def write_source(folder):
    """54 training turns, 9 for validation and 9 for test."""
    (folder / "valListFile").write_text("D01\nD10\nD19\n")
    (folder / "testListFile").write_text("D04\nD15\nD22\n")
    return write_archive(folder / "small.zip", dict(dialogues()))


def write_log(folder, *log):
    """A source of one dialogue."""
    folder.mkdir(exist_ok=True)
    (folder / "data.json").write_text(json.dumps({"D.json": {"log": list(log)}}))
    return folder / "data.json"
