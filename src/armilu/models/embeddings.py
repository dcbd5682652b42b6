"""Add tokens to a pretrained model, and train only the rows of its embedding matrix that need it."""

from collections.abc import Iterable, Mapping

import torch
from tokenizers import AddedToken
from torch import Tensor, nn

from armilu.models.networks import Network
from armilu.models.pretrained import BaseTokenizer


class TrainedRows(nn.Module):
    """The rows `ids` of a frozen matrix, each with a learnt change that is added to it.

    mT5 has 250,112 rows and a corpus uses a few thousand, so this keeps gradients and optimiser state small. The
    changes are learnt in units of `scale`.
    """

    def __init__(self, matrix: nn.Parameter, ids: Iterable[int], scale: float = 1.0) -> None:
        super().__init__()
        self.matrix, self.scale = matrix.requires_grad_(False), scale
        # These are frozen parameters, because distributed training would broadcast buffers at every step.
        self.ids = nn.Parameter(torch.tensor(sorted(set(ids))), requires_grad=False)
        self.initial = nn.Parameter(matrix[self.ids], requires_grad=False)
        self.change = nn.Parameter(torch.zeros_like(self.initial))

    def forward(self, ids: Tensor, rows: Tensor) -> Tensor:
        """Take the frozen `rows` of some token `ids`, and replace the trained ones with their current values."""
        places = torch.bucketize(ids, self.ids).clamp(max=len(self.ids) - 1)
        learnt = self.initial[places] + nn.functional.embedding(places, self.change) * self.scale
        return torch.where((self.ids[places] == ids)[..., None], learnt, rows)

    @torch.no_grad()
    def commit(self) -> None:
        """Write the current values of the trained rows into the matrix."""
        self.matrix[self.ids] = self.initial + self.change * self.scale


class TrainableEmbeddings(nn.Module):
    """An embedding matrix in which only two sets of rows are trained: the `new` tokens, and the `used` old ones."""

    def __init__(self, matrix: nn.Parameter, new: set[int], used: set[int]) -> None:
        super().__init__()
        self.matrix = matrix
        # T5's embeddings are some hundred times larger than BERT's, so new rows learn in units of their size.
        self.new = TrainedRows(matrix, new, scale=float(matrix.detach()[:4096].std()))
        self.parts = nn.ModuleList([self.new, *([TrainedRows(matrix, used - new)] if used - new else [])])

    def forward(self, ids: Tensor) -> Tensor:
        """Return the current embeddings of some token ids."""
        rows = self.matrix[ids]
        for part in self.parts:
            rows = part(ids, rows)
        return rows


def add_tokens(tokenizer: BaseTokenizer, descriptions: Mapping[str, str]) -> dict[int, list[int]]:
    """Add those tokens that a tokenizer lacks.

    Return the id of each new one, with the ids of its description's words.
    """
    new = [token for token in descriptions if tokenizer.backend_tokenizer.token_to_id(token) is None]
    words = [tokenizer.encode(descriptions[token], add_special_tokens=False) for token in new]
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in new])
    return dict(zip(tokenizer.convert_tokens_to_ids(new), words, strict=True))


@torch.no_grad()
def init_new_embeddings(network: Network, described: Mapping[int, list[int]]) -> None:
    """Start each new token at the mean embedding of its description.

    A separate output layer gets the same treatment.
    """
    embeddings, output = network.get_input_embeddings(), network.get_output_embeddings()
    separate = output is not None and output.weight is not embeddings.weight
    if separate:
        # T5 and mT5 configs claim a tie whatever the weights, and resizing would then overwrite the output layer.
        network.config.tie_word_embeddings = False
    if (size := max(described, default=0) + 1) > len(embeddings.weight):
        network.resize_token_embeddings(size, mean_resizing=False)
    layers = [network.get_input_embeddings(), network.get_output_embeddings()]
    for layer in layers if separate else layers[:1]:
        for token, words in described.items():
            layer.weight[token] = layer.weight[words or [0]].mean(0)
