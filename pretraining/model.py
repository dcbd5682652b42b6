"""The encoder and the output maker that are pretrained together, with their loss."""

import copy
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from armilu.models.base_weights import OUTPUT_MAKER_FILE, write_weights
from armilu.models.embeddings import TrainableEmbeddings, add_tokens, init_new_embeddings
from armilu.models.inputs import SPEAKERS, InputEncoder
from armilu.models.networks import make_weights_readable
from armilu.models.pretrained import load_base, load_tokenizer
from armilu.models.tagger.config import AUTO_CLASS, TaggerConfig
from armilu.models.tagger.loss import tagger_loss
from armilu.models.tagger.output_layer import apply_outputs, turn_as_first_segment
from armilu.models.tagger.output_maker import OutputMaker
from armilu.models.tokenizer import Tokenizer
from armilu.training.recipe import load_recipe
from pretraining.batches import Batch


class BaseInTraining(nn.Module):
    """A sentence encoder that learns to serve any schema, from only the names and the examples of its labels.

    A second loss, of weight `anchoring`, keeps the original encoder's states readable from the new ones. Without it,
    the encoder would forget the words and topics that the tasks lack.
    """

    def __init__(self, start: str, anchoring: float) -> None:
        super().__init__()
        options = load_recipe("starter", base=start, dropout=0.0).model
        self.anchoring, self.tokenizer = anchoring, load_tokenizer(options)
        new_tokens = add_tokens(self.tokenizer, SPEAKERS)
        self.config = TaggerConfig(**options.input_settings(), overlaps=False)
        self.inputs = InputEncoder(Tokenizer(self.tokenizer.backend_tokenizer), self.config)
        network = load_base(options, AUTO_CLASS)
        self.original = copy.deepcopy(network.base_model).requires_grad_(False)
        init_new_embeddings(network, new_tokens)
        turn_as_first_segment(network)
        self.encoder = network.base_model
        self.embeddings = TrainableEmbeddings(self.encoder.get_input_embeddings().weight, set(new_tokens), set())
        self.maker = OutputMaker(network.config.hidden_size)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the mean loss of an episode's queries, and the anchoring loss."""
        device, maker, outputs = self.encoder.device, self.maker, batch.outputs
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            states = batch.inputs.states(self.encoder, self.embeddings)
            with torch.no_grad():  # The queries alone train the encoder, which saves a third of the time.
                examples = batch.support_inputs.states(self.encoder, self.embeddings)
            original = batch.original_anchors.states(self.original.eval(), self.original.get_input_embeddings())
        support, queries = batch.support.to(device), batch.queries.to(device)
        masks = [queries.tokens, batch.name_tokens.to(device), batch.anchor_tokens.to(device)]
        parts = [
            part[:, : mask.shape[1]] for part, mask in zip(states.split(list(map(len, masks))), masks, strict=True)
        ]
        rows = maker(outputs, maker.support(outputs, examples, support), maker.pooled(parts[1], masks[1]))
        loss = tagger_loss(batch.config, outputs, apply_outputs(rows, parts[0]), queries, []) / len(queries.tokens)
        return loss, self.anchoring * self._drift(parts[2][:, 1:], original, masks[2][:, 1:])

    def _drift(self, states: Tensor, original: Tensor, tokens: Tensor) -> Tensor:
        """Return how far the states that are matched with labels have moved, for whole texts and for words."""
        # The original encoder's embedding of a text is the mean of its words and of the special tokens round them.
        maker, mean = self.maker, (original * (tokens | tokens.roll(1, 1) | tokens.roll(-1, 1))[..., None]).sum(1)
        texts = functional.cosine_similarity(maker.pooled(states, tokens) @ maker.clause_intents.project, mean)
        words = functional.cosine_similarity(states @ maker.token_labels.project, original, dim=2)
        return (1 - texts).mean() + 0.5 * ((1 - words) * tokens).sum() / tokens.sum()

    def save(self, folder: Path) -> None:
        """Write the base into a folder, which `armilu train --base` can then take."""
        folder.mkdir(parents=True, exist_ok=True)
        self.embeddings.new.commit()
        prefix = self.encoder.base_model_prefix
        write_weights(folder, {f"{prefix}.{name}": tensor for name, tensor in self.encoder.state_dict().items()})
        save_file(
            {name: tensor.cpu().half() for name, tensor in self.maker.state_dict().items()}, folder / OUTPUT_MAKER_FILE
        )
        self.encoder.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        make_weights_readable(folder)
