"""Train SetFit on the encoder that ARMILU's base starts from, or parse with it: `setfit_nlu.py train|parse JOB FOLDER`.

SetFit gives one label a text, so several intents are joined by `+`. It finds no slots and reads no context. It trains
on 10 pairs for each example, since its default of every pair takes hours on 770 examples.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments


def train(job: dict[str, Any], folder: Path) -> None:
    """Train a model in a new folder."""
    folder.mkdir()
    os.chdir(folder)
    labels = ["+".join(sorted({act["intent"] for act in row["acts"]})) for row in job["examples"]]
    rows = Dataset.from_dict({"text": [row["text"] for row in job["examples"]], "label": labels})
    model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    options = TrainingArguments(num_iterations=5, save_strategy="no", report_to="none")
    Trainer(model=model, args=options, train_dataset=rows).train()
    model.save_pretrained(folder / "model")


def parse(job: dict[str, Any], folder: Path) -> None:
    """Parse the test turns, and write the parses and the median seconds for one turn."""
    model, seconds = SetFitModel.from_pretrained(str(folder / "model")), []
    for text in job["tests"][:100]:
        started = time.perf_counter()
        model.predict_proba([text])
        seconds.append(time.perf_counter() - started)
    empty = {"slot": None, "value": None, "canonical": None}
    parses = [
        {
            "acts": [{"intent": intent} | empty for intent in model.model_head.classes_[row.argmax()].split("+")],
            "confidence": float(row.max()),
        }
        for row in model.predict_proba(job["tests"], as_numpy=True)
    ]
    (folder / "parses.json").write_text(json.dumps([parses, sorted(seconds)[len(seconds) // 2]]))


if __name__ == "__main__":
    {"train": train, "parse": parse}[sys.argv[1]](
        json.loads(Path(sys.argv[2]).read_bytes()), Path(sys.argv[3]).resolve()
    )
