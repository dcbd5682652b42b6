"""Read the made-up assistants in this folder. `README.md` describes their files."""

import re
from pathlib import Path

from armilu.errors import DataError
from armilu.notation import Frame, Meaning, Slot, Turn, Words
from armilu.values.schema import Schema, SlotSchema
from pretraining.task import INFORM, Task

FOLDER = Path(__file__).parent

_HEADING = re.compile(r"(slot|intent) ([\w.-]+): *(.*)")
_MARK = re.compile(r"<([\w.+-]+)> *|\[([^\]]+)\]\((not )?([\w.-]+)\)| *\{(\w+)=([^}]+)\}")
#: Words that link two requests. They open the second one, wherever the file has put its mark.
_LINKS = re.compile(r"(?i)(?:\b(?:and|also|then|plus|but|so|oh)\b,? )*$")


def read_assistant(path: Path) -> Task:
    """Read one assistant's file. Raises DataError, with the line, if it is malformed."""
    task, section, name = Task(path.stem), "", ""
    for number, line in enumerate(map(str.strip, path.read_text(encoding="utf-8").splitlines()), 1):
        try:
            if heading := _HEADING.fullmatch(line):
                section, name, description = heading.groups()
                if section == "slot":
                    task.schema.slots[name] = SlotSchema(description)
                else:
                    task.schema.intents[name] = description
            elif line == "turns":
                section = line
            elif line:
                _add_line(task, section, name, line)
        except DataError as error:
            raise DataError(f"{path}, line {number}: {error}") from None
    return task


def _add_line(task: Task, section: str, name: str, line: str) -> None:
    key, _, items = line.partition(": ")
    if section == "slot" and key == "values":
        task.schema.slots[name].values += map(str.strip, items.split("|"))
    elif section == "slot" and key == "ask":
        task.questions.setdefault(name, []).extend(map(str.strip, items.split("|")))
    elif section == "intent":
        task.examples.append(marked_turn(f"<{name}> {line}", task.schema))
    elif section == "turns":
        task.turns.append(marked_turn(line, task.schema, modular=not task.examples))
    else:
        raise DataError("expected `values:`, `ask:` or a heading")


def marked_turn(line: str, schema: Schema, modular: bool = False) -> Turn:
    """Read one line of the section `turns`. Raises DataError if it is malformed, or has a label that is undeclared."""
    *context, marked = map(str.strip, line.split(">>"))
    if not marked.startswith("<") or any(map(_MARK.search, context)):
        raise DataError("a turn opens with <intent>, and its context has no marks")
    text, end = "", 0
    requests: list[tuple[int, list[str], list[Slot]]] = []
    for mark in _MARK.finditer(marked):
        text, end = text + marked[end : mark.start()], mark.end()
        intents, words, is_rejected, slot, constant_slot, constant = mark.groups()
        slot = slot or constant_slot
        if intents:
            requests.append((len(_LINKS.sub("", text)), [] if intents == "none" else intents.split("+"), []))
            if unknown := set(requests[-1][1]) - schema.intents.keys():
                raise DataError(f"the intent {min(unknown)} is not declared")
        elif slot not in schema.slots or not requests[-1][1]:
            raise DataError(f"the slot {slot} is not declared, or is in an off-topic turn")
        elif constant:
            requests[-1][2].append(Slot(slot, constant))
        else:
            value = Words(slot, tuple(words.split()), None, len(text), len(text := text + words))
            requests[-1][2].extend([] if is_rejected else [Slot(slot, value)])
    if re.search(r"\]\(|[\[<{]", text := text + marked[end:]):
        raise DataError("a mark is malformed")
    if modular:
        slots = tuple(slot for *_, found in requests for slot in found)
        frames = [Frame(intent) for _, intents, _ in requests for intent in intents] + [Frame(INFORM, slots)] * bool(
            slots
        )
        return Turn(text, Meaning(tuple(frames)), tuple(context))
    clauses = {start: Frame(intents[0], tuple(slots)) for start, intents, slots in requests if intents}
    return Turn(text, Meaning(tuple(clauses.values())), tuple(context), clause_starts=tuple(clauses))
