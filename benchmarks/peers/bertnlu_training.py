"""Train ConvLab's BERTNLU, and write its test predictions as ConvLab does.

The network, its losses and the decoding of its outputs are the `convlab` package's own. Its data loader and training
script need Transformers 4, so those are rebuilt here: the same labels, context and optimiser, but in bf16, on batches
of like length, and with the steps, batch size and rate that are given.

    python -m benchmarks.peers.bertnlu_training --data DIR --out output.json
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch
import transformers

import armilu
from armilu.data.dataset import open_dataset
from armilu.files import staged, write_json
from armilu.models.batching import attention_mask, padded
from armilu.models.hardware import attention_for, choose_device, fast_dropout
from armilu.notation import Turn
from armilu.training.batches import epoch_batches, steps_per_epoch
from benchmarks.peers.bertnlu import BASE, CONTEXT_TURNS, convlab_module, network

_MAX_WORDS = 40


class _Sample(NamedTuple):
    words: list[str]
    ids: list[int]
    #: The word of each piece between `[CLS]` and `[SEP]`.
    owners: list[int]
    context: list[int]
    tags: list[str]
    labels: list[str]

    @property
    def size(self) -> int:
        """Sorts by the context's rough length, then by the turn's, since each is padded by itself."""
        return len(self.context) // 8 * 1000 + len(self.ids)


class Bertnlu:
    """One tag for each word, and a yes or no for each act without words. Labels that are seen once are dropped."""

    def __init__(self, turns: Sequence[Turn], base: str) -> None:
        self.tokenizer, self.device = transformers.AutoTokenizer.from_pretrained(base), choose_device()
        self.samples = list(map(self._sample, turns))
        tags = Counter(tag for sample in self.samples for tag in sample.tags)
        labels = Counter(label for sample in self.samples for label in sample.labels)
        self.tags = {tag: n for n, tag in enumerate(["O", *(t for t in tags if tags[t] > 1 and t != "O")])}
        self.labels = [label for label in labels if labels[label] > 1]
        weights = torch.tensor([math.log10(max(len(turns) / (labels[label] + 1) - 1, 1.1)) for label in self.labels])
        self.model = network(base, str(self.device), len(self.tags), len(self.labels), weights)
        self.model.bert.set_attn_implementation(attention_for(self.device))
        self.recover = convlab_module("multiwoz/postprocess.py")["recover_intent"]

    def _sample(self, turn: Turn) -> _Sample:
        words, acts = turn.text.split(), turn.meaning.acts()
        tags = ["O"] * len(words)
        for act in (act for act in reversed(acts) if act.start is not None):
            first, stop = len(turn.text[: act.start + 1].split()) - 1, len(turn.text[: act.end].split())  # type: ignore[operator]
            tags[first:stop] = [f"{'I' if n else 'B'}-{act.intent}+{act.slot}" for n in range(stop - first)]
        labels = [f"{act.intent}+{act.slot or 'none'}*{act.value or 'none'}" for act in acts if act.start is None]
        encoding = self.tokenizer(words, is_split_into_words=True, truncation=True)
        earlier = " [SEP] ".join(" ".join(said.split()[:_MAX_WORDS]) for said in turn.context[-CONTEXT_TURNS:])
        context = self.tokenizer.encode(earlier, truncation=True)
        labels = [label for label in labels if label.count("+") == label.count("*") == 1]
        return _Sample(words, encoding["input_ids"], encoding.word_ids()[1:-1], context, tags, labels)

    def _run(self, batch: list[_Sample]) -> Any:
        """The logits of tags and of labels, and their two losses."""
        ids, context, device = [s.ids for s in batch], [s.context for s in batch], self.device
        tags = padded([[0, *(self.tags.get(s.tags[word], 0) for word in s.owners), 0] for s in batch], device)
        inner = padded([[0, *[1] * len(s.owners), 0] for s in batch], device)
        labels = torch.tensor([[float(label in s.labels) for label in self.labels] for s in batch], device=device)
        words, earlier = ((padded(rows, device), attention_mask(rows, device)) for rows in (ids, context))
        with torch.autocast(device.type, torch.bfloat16), fast_dropout(device):
            return *self.model(*words, tags, inner, labels, *earlier), inner

    def train(self, validation: Sequence[Turn], epochs: int, batch_size: int, rate: float) -> None:
        """Train, and keep the weights with the best F1 on validation."""
        total = epochs * steps_per_epoch(len(self.samples), batch_size, 1)
        optimizer = torch.optim.AdamW(self.model.parameters(), rate, weight_decay=0, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, 0, total)
        best: tuple[float, dict[str, torch.Tensor]] = -1.0, {}
        sizes = [sample.size for sample in self.samples]
        for epoch in range(1, epochs + 1):
            self.model.train()
            for batch in epoch_batches(sizes, batch_size, 1, str(epoch))[0]:
                _, _, tag_loss, label_loss, _ = self._run([self.samples[n] for n in batch])
                (tag_loss + label_loss).backward()
                torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
            found = ([armilu.Act(i, slot, value) for i, slot, value in acts] for acts in self.predict(validation))
            guesses = list(map(armilu.Meaning.from_acts, found))
            f1 = armilu.score(guesses, [turn.meaning for turn in validation])["intent_slot_f1"]
            print(f"epoch {epoch}: F1 {f1:.1%}", file=sys.stderr, flush=True)
            if f1 > best[0]:
                best = f1, {name: weight.clone() for name, weight in self.model.state_dict().items()}
        self.model.load_state_dict(best[1])

    @torch.no_grad()
    def predict(self, turns: Sequence[Turn]) -> list[list[list[str]]]:
        """Each turn's acts, as `[intent, slot, value]`."""
        self.model.eval()
        names = SimpleNamespace(intent_dim=len(self.labels), id2intent=self.labels, id2tag=list(self.tags))
        samples, acts = list(map(self._sample, turns)), {}
        for batch in epoch_batches([sample.size for sample in samples], 32, 1, "")[0]:
            tags, labels, _, _, inner = self._run([samples[n] for n in batch])
            for row, n in enumerate(batch):
                acts[n] = self.recover(names, labels[row], tags[row], inner[row], samples[n].words, samples[n].owners)
        return [acts[n] for n in range(len(samples))]


def main(arguments: Sequence[str] | None = None) -> None:
    """Train on a built dataset, and write the test split's predictions."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--epochs", type=int, default=22)
    parser.add_argument("--batch-size", type=int, default=128)
    parser.add_argument("--learning-rate", type=float, default=1e-4)
    options = parser.parse_args(arguments)
    if options.out.exists():
        parser.error(f"{options.out} already exists")
    transformers.set_seed(2019)
    data = open_dataset(options.data)
    system, turns = Bertnlu(data.turns("train"), options.base), data.turns("test")
    system.train(data.turns("validation"), options.epochs, options.batch_size, options.learning_rate)
    rows = [{"id": turn.id, "predict": acts} for turn, acts in zip(turns, system.predict(turns), strict=True)]
    with staged(options.out) as draft:
        write_json(draft, rows)


if __name__ == "__main__":
    main()
