"""A tagger's loss: the negative log likelihood of the right tags and labels, summed over a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from armilu.models.tagger.config import TaggerConfig
from armilu.models.tagger.crf import log_partition
from armilu.models.tagger.labels import CLAUSE_START, NO_INTENT, SALIENCE, LabelEncoder
from armilu.models.tagger.output_maker import salient_mean
from armilu.models.tagger.targets import TargetBatch

#: The logit given to a tag that a word cannot have, and to every tag of padding, so that it adds nothing to the loss.
_IMPOSSIBLE = -1e4


def tagger_loss(
    config: TaggerConfig, outputs: LabelEncoder, logits: Tensor, batch: TargetBatch, cls_positions: list[int]
) -> Tensor:
    """Return the loss of a batch, given the logits of every token."""
    rows, device = torch.arange(len(logits), device=logits.device), logits.device
    words = logits[rows[:, None], batch.positions]
    possible = batch.positions[..., None] >= 0
    if config.pooling == "clauses":
        tag_intents = torch.tensor(outputs.tag_intents, device=device).repeat_interleave(2)
        possible = batch.word_intents[..., None] == tag_intents
        loss = _clause_loss(outputs, logits, batch) + _start_loss(words[..., CLAUSE_START], batch)
    else:
        labels = logits[..., outputs.label_range]
        labels = labels[rows, cls_positions] if config.pooling == "cls" else _soft_maximum(labels, batch.tokens)
        loss = _binary_loss(labels, batch.labels).sum()
    if not outputs.tag_count:
        return loss
    tags = (words[..., : outputs.tag_count] + batch.evidence).masked_fill(~possible, _IMPOSSIBLE)
    return loss + _log_partition(config, tags).sum() - (tags * batch.tags * possible).sum()


def _log_partition(config: TaggerConfig, tags: Tensor) -> Tensor:
    """Return each turn's log partition function: the CRF's, or that of a softmax over B, I and O for each tag."""
    if config.joint_decoding:
        return log_partition(tags.unbind(1), config.overlaps, torch.logaddexp, torch.logsumexp)
    return functional.pad(tags.unflatten(-1, (-1, 2)), (1, 0)).logsumexp(-1).sum((1, 2))


def _clause_loss(outputs: LabelEncoder, logits: Tensor, batch: TargetBatch) -> Tensor:
    """Return the loss of each clause's intent, and of the constants of that intent."""
    count, logits = outputs.intent_count, logits[..., outputs.tag_count :][batch.clause_rows]
    pooled = salient_mean(logits, logits[..., SALIENCE], batch.clause_tokens)
    choices = torch.cat([pooled[:, :count], pooled[:, NO_INTENT, None]], 1)
    loss = functional.cross_entropy(choices, batch.clause_intents, reduction="sum")
    if owners := outputs.label_intents[count:]:
        constants = _soft_maximum(logits[..., count : count + len(owners)], batch.clause_tokens)
        applies = batch.clause_intents[:, None] == torch.tensor(owners, device=logits.device)
        loss = loss + (_binary_loss(constants, batch.clause_labels[:, count:]) * applies).sum()
    return loss


def _start_loss(starts: Tensor, batch: TargetBatch) -> Tensor:
    """Return the loss of where clauses start. The first word always starts one, and is left out."""
    return (_binary_loss(starts, batch.starts) * (batch.positions >= 0))[:, 1:].sum()


def _soft_maximum(logits: Tensor, tokens: Tensor) -> Tensor:
    return logits.masked_fill(~tokens[..., None], _IMPOSSIBLE).logsumexp(1)


def _binary_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.softplus(logits) - logits * targets
