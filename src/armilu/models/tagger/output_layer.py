"""The output layer of a tagger whose outputs start from their labels, in the form in which it is trained."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from armilu.models.base_weights import OUTPUT_MAKER_FILE
from armilu.models.batching import in_batches
from armilu.models.inputs import EncodedInput
from armilu.models.networks import Network
from armilu.models.tagger.labels import LabelEncoder
from armilu.models.tagger.output_maker import OutputMaker, Support, slot_of_each_output
from armilu.models.tagger.targets import TargetBatch, TurnTargets
from armilu.models.tagger.torch_engine import features, has_segments

_BATCH_TOKENS = 1024


class OutputLayer(nn.Module):
    """Outputs in which the tags of one slot share a part, whatever their intent, and so do all B and all I tags.

    An example of a slot therefore teaches every intent that has the slot. A tag's own part learns at `own_rate` times
    the rate of the shared ones.
    """

    def __init__(self, outputs: LabelEncoder, size: int, own_rate: float) -> None:
        super().__init__()
        slots = slot_of_each_output(outputs, torch.device("cpu"))
        is_tag = (slots < len(outputs.slot_tags))[:, None]
        sides = nn.functional.one_hot(torch.arange(len(slots)) % 2, 2)
        shares = torch.cat([nn.functional.one_hot(slots, len(outputs.slot_tags) + 1), sides], 1) * is_tag
        # These are frozen parameters, because distributed training would broadcast buffers at every step.
        self.shares = nn.Parameter(shares.float(), requires_grad=False)
        self.rates = nn.Parameter(torch.where(is_tag, own_rate, 1.0), requires_grad=False)
        self.own, self.shared = (nn.Parameter(torch.zeros(rows, size + 1)) for rows in shares.shape)

    @torch.no_grad()
    def start_at(self, rows: Tensor) -> None:
        """Set the outputs to what an `OutputMaker` made."""
        self.own.copy_(rows.to(self.rates.device) / self.rates)

    def rows(self) -> Tensor:
        """Return each output's weights, with its bias in the last column."""
        with torch.autocast(self.own.device.type, enabled=False):
            return self.own * self.rates + self.shares @ self.shared


def final_states(network: Network, inputs: dict[str, Tensor]) -> Tensor:
    """Run a token classifier up to its last layer, and return what that layer would be given."""
    classifier, network.classifier = network.classifier, nn.Identity()
    try:
        return network(**inputs).logits
    finally:
        network.classifier = classifier


def apply_outputs(rows: Tensor, states: Tensor) -> Tensor:
    """Return the logits of some states, in fp32."""
    with torch.autocast(states.device.type, enabled=False):
        return nn.functional.linear(states.float(), rows[:, :-1], rows[:, -1])


def output_maker_for(network: Network, base: Path, is_checkpoint: bool) -> OutputMaker:
    """Return a base's pretrained output maker. If it has none, prepare the network for an untrained one."""
    maker = OutputMaker(network.classifier.in_features)
    if (base / OUTPUT_MAKER_FILE).is_file():
        maker.load_state_dict(load_file(base / OUTPUT_MAKER_FILE))
    elif not is_checkpoint:  # One of our own checkpoints has learnt its segments.
        turn_as_first_segment(network)
    return maker


@torch.no_grad()
def turn_as_first_segment(network: Network) -> None:
    """Swap BERT's two segment embeddings. A turn is the second segment, but sentence encoders learnt on the first."""
    if has_segments(network) and (segments := getattr(network.base_model.embeddings, "token_type_embeddings", None)):
        segments.weight[:2] = segments.weight[[1, 0]]


@torch.no_grad()
def first_outputs(
    network: Network,
    maker: OutputMaker,
    outputs: LabelEncoder,
    examples: Sequence[tuple[EncodedInput, TurnTargets]],
    names: list[EncodedInput],
) -> Tensor:
    """Run the encoder on some examples and on the labels' names, and make the outputs from what it gives."""
    targets, supports = {id(source): found for source, found in examples}, []

    def states(sources: list[EncodedInput]) -> Tensor:
        return final_states(network, features(network, sources))

    def gather(sources: list[EncodedInput]) -> list[EncodedInput]:
        batch = TargetBatch.stack(outputs, [(source, targets[id(source)]) for source in sources]).to(network.device)
        supports.append(maker.support(outputs, states(sources), batch))
        return sources

    in_batches(gather, [source for source, _ in examples], _BATCH_TOKENS)
    pooled = in_batches(
        lambda some: maker.pooled(states(some), word_tokens(some).to(network.device)), names, _BATCH_TOKENS
    )
    return maker(outputs, Support.joined(supports), torch.stack(pooled))


def word_tokens(sources: Sequence[EncodedInput]) -> Tensor:
    """Return a padded mask that is true at the tokens of each input's own words."""
    tokens = torch.arange(max(len(source.ids) for source in sources))
    edges = torch.tensor([(source.turn_start + 1, source.word_edges()[-1]) for source in sources])
    return (edges[:, :1] <= tokens) & (tokens < edges[:, 1:])
