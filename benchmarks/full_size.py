"""A model of mT5-base's size with random weights, for timing."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from armilu.notation import Turn
from benchmarks.bench import Bench
from benchmarks.measure import apart

_MT5_BASE = {"vocab_size": 250_112, "d_model": 768, "d_ff": 2048, "d_kv": 64, "num_layers": 12, "num_heads": 12}
#: A multilingual SentencePiece vocabulary of mT5's size. With it, inputs and outputs have realistic lengths.
_VOCABULARY = "FacebookAI/xlm-roberta-base"


def base(bench: Bench) -> Path:
    """The random base model."""
    return bench.made("mt5-size", lambda out: apart(_write_base, out))


def generator(bench: Bench) -> Path:
    """The base model as an untrained compact generator."""
    return bench.made("mt5-size-generator", lambda out: apart(_write_generator, bench, base(bench), out))


def _write_base(out: Path) -> None:
    import torch
    import transformers
    from huggingface_hub import hf_hub_download

    pieces = json.loads(Path(hf_hub_download(_VOCABULARY, "tokenizer.json")).read_bytes())["model"]["vocab"]
    vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *map(tuple, pieces[4:])]
    model = transformers.MT5ForConditionalGeneration(transformers.MT5Config(**_MT5_BASE))
    model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) * 0.02)
    model.config.tie_word_embeddings = False
    model.save_pretrained(out)
    transformers.T5Tokenizer(vocabulary, extra_ids=0).save_pretrained(out)


def _write_generator(bench: Bench, start: Path, out: Path) -> None:
    from armilu.training.recipe import load_recipe
    from armilu.training.run import make_learner

    learner = make_learner(load_recipe("generator", base=str(start)), bench.turns("train"))
    learner.save(out, learner.config)


def hold_to_references(parser: Any, turns: Sequence[Turn]) -> None:
    """Make an untrained generator take the right token at each step, after it has done all the work of choosing."""
    output_encoder = parser.model.output_encoder
    sources = [(part, turn.meaning) for turn in turns for part in parser.encoder.encode(turn.text, turn.context)]
    right = {tuple(source.ids): output_encoder.encode(source, meaning) for source, meaning in sources}
    unheld = output_encoder.constraint

    def held(source: Any) -> Any:
        constraint, tokens = unheld(source), iter(right[tuple(source.ids)])
        take = constraint.take
        constraint.take = lambda _: take(next(tokens))
        return constraint

    output_encoder.constraint = held
