"""Compute a tagger's output layer from the names of its labels and from their examples.

A label's output is then useful before the first step of training. Pretraining teaches the encoder and the `OutputMaker`
to work together on any schema. With any other base, the maker starts from plain cosine similarity.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from armilu.models.tagger.labels import CLAUSE_OUTPUTS, SALIENCE, LabelEncoder
from armilu.models.tagger.targets import TargetBatch
from armilu.notation.text import name_as_words, symbol_name
from armilu.values.schema import Schema


def label_texts(outputs: LabelEncoder, schema: Schema) -> list[str]:
    """Say in words what each label means, and then each slot: its name, followed by any description."""
    about = {intent.casefold(): description for intent, description in schema.intents.items()}
    labels = [
        (f"{act.slot} {act.value}", "") if act.slot else (act.intent, about.get(act.intent.casefold(), ""))
        for act in outputs.label_acts
    ]
    slots = [(slot, schema.declared(slot, "description")) for slot in outputs.slot_tags]
    return [": ".join(filter(None, (name_as_words(name) or symbol_name(name), text))) for name, text in labels + slots]


class Support(NamedTuple):
    """What the encoder made of some examples: a state for each clause and word, and which labels each one has."""

    clauses: Tensor
    clause_labels: Tensor
    words: Tensor
    word_labels: Tensor
    word_slots: Tensor

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put the supports of several batches together."""
        return cls(*map(torch.cat, zip(*parts, strict=True)))


class Matcher(nn.Module):
    """Makes outputs that score a state by its similarity to each label's name and to the mean of its examples.

    As in linear discriminant analysis, a direction counts for less the more the examples of one label vary along it.
    """

    def __init__(
        self, size: int, scale: float, bias: float, centring: float, averaging: float, whitening: float
    ) -> None:
        super().__init__()
        self.project, self.project_names = nn.Parameter(torch.eye(size)), nn.Parameter(torch.eye(size))
        self.log_scale, self.bias = nn.Parameter(torch.tensor(scale).log()), nn.Parameter(torch.tensor(bias))
        #: How much of the mean state is taken from every state.
        self.centring = nn.Parameter(torch.tensor(centring))
        #: At 0 a label's examples are summed, so that many of them outweigh its name. At 1 they are averaged.
        self.averaging, self.name_weight = nn.Parameter(torch.tensor(averaging)), nn.Parameter(torch.tensor(1.0))
        #: How much each example's distance from its label's mean counts, against plain cosine similarity.
        self.log_whitening = nn.Parameter(torch.tensor(whitening).log())

    def forward(self, states: Tensor, has_label: Tensor, names: Tensor) -> Tensor:
        """Return a row of weights for each label, with its bias in the last column."""
        centre = self.centring * states.mean(0)
        states, names = (states - centre) @ self.project, (names - centre) @ self.project @ self.project_names
        units, counts = functional.normalize(states), has_label.sum(0).clamp(min=1)[:, None]
        sums = has_label.T @ units
        directions = functional.normalize(
            sums / counts**self.averaging + self.name_weight * functional.normalize(names)
        )
        spread = units - functional.normalize(has_label, 1) @ (sums / counts)
        covariance = torch.eye(units.shape[1], device=units.device) + self.log_whitening.exp() * spread.T @ spread
        whitened = torch.linalg.solve_ex(covariance, directions, left=False).result
        # Each label has length 1 in the whitened space, and the average label scores its own direction as 1.
        lengths = (whitened * directions).sum(1, keepdim=True).clamp(min=1e-9).sqrt()
        scale = self.log_scale.exp() / states.norm(dim=1).mean().clamp(min=1e-3)
        weights = (whitened / lengths / lengths.mean()) @ self.project.T * scale
        return torch.cat([weights, (self.bias - weights @ centre)[:, None]], 1)


class OutputMaker(nn.Module):
    """Makes the output layer for any ontology. Each output is a row of weights, with its bias in the last column."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.clause_intents = Matcher(size, scale=20.0, bias=-4.0, centring=0.5, averaging=0.0, whitening=1.0)
        self.token_labels = Matcher(size, scale=12.0, bias=-7.0, centring=0.5, averaging=1.0, whitening=0.03)
        self.slots = Matcher(size, scale=12.0, bias=-5.0, centring=0.9, averaging=0.5, whitening=0.03)
        #: The part that the B tags of all slots share, and that of the I tags.
        self.sides = nn.Parameter(torch.zeros(2, size + 1))
        self.clause_outputs = nn.Parameter(functional.pad(torch.tensor([[0.0], [-5.0], [0.0]]), (size, 0)))
        assert len(self.clause_outputs) == len(CLAUSE_OUTPUTS)

    def pooled(self, states: Tensor, tokens: Tensor) -> Tensor:
        """Average each row of `states` over the `tokens` that are true, weighted by their salience."""
        return salient_mean(states, states @ self.clause_outputs[SALIENCE, :-1], tokens)

    def support(self, outputs: LabelEncoder, states: Tensor, batch: TargetBatch) -> Support:
        """Gather the states of a batch of examples, with their labels."""
        rows, words = (batch.positions >= 0).nonzero(as_tuple=True)
        slots = functional.one_hot(slot_of_each_output(outputs, states.device), len(outputs.slot_tags) + 1)[:, :-1]
        return Support(
            self.pooled(states[batch.clause_rows], batch.clause_tokens),
            batch.clause_labels[:, : outputs.intent_count],
            states[rows, batch.positions[rows, words]],
            batch.labels[rows],
            (batch.tags[rows, words] @ slots[: outputs.tag_count].float()).clamp(max=1),
        )

    def forward(self, outputs: LabelEncoder, support: Support, names: Tensor) -> Tensor:
        """Return every output of a tagger. `names` has the pooled state of each of its `label_texts`."""
        count, intents = len(outputs.label_acts), outputs.intent_count
        slots = self.slots(support.words, support.word_slots, names[count:])
        tags = slots[slot_of_each_output(outputs, names.device)[: outputs.tag_count]]
        tags = tags + self.sides.repeat(len(outputs.tag_acts), 1)
        labels = self.token_labels(support.words, support.word_labels, names[:count])
        if len(outputs.names) == outputs.label_range.stop:
            return torch.cat([tags, labels])
        # If no example says where its clauses are, each intent's name is its only example.
        known = (
            (support.clauses, support.clause_labels)
            if len(support.clauses)
            else (names[:intents], torch.eye(intents).to(names))
        )
        clause_intents = self.clause_intents(*known, names[:intents])
        return torch.cat([tags, clause_intents, labels[intents:], self.clause_outputs])


def slot_of_each_output(outputs: LabelEncoder, device: torch.device) -> Tensor:
    """Return the number of each tag's slot. Every other output gets the number after the last slot's."""
    numbers = {slot: n for n, slot in enumerate(outputs.slot_tags)}
    tags = [numbers[act.slot or ""] for act in outputs.tag_acts for _ in "BI"]
    return torch.tensor(tags + [len(numbers)] * (len(outputs.names) - len(tags)), device=device)


def salient_mean(values: Tensor, salience: Tensor, tokens: Tensor) -> Tensor:
    """Average each row of `values` over the `tokens` that are true, with the softmax of `salience` as the weights."""
    return (salience.masked_fill(~tokens, -torch.inf).softmax(1)[:, None] @ values)[:, 0]
