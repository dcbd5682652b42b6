"""Other ways to run a T5: CTranslate2, amrlib and stock `generate`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from armilu.models.generator.config import GeneratorConfig
from armilu.models.generator.constraint import OutputEncoder
from armilu.models.inputs import InputEncoder
from armilu.models.kinds import read_config
from armilu.models.tokenizer import Tokenizer
from armilu.notation import Turn
from benchmarks.peers import System
from benchmarks.peers.penman_text import MAX_INPUT, MAX_OUTPUT, graph_of, load_tokenizer, source_text, target_lengths

#: The fastest of 1,024 to 16,384 on validation turns.
_CT2_BATCH_TOKENS = 4096
_GPU_BATCH = 1024


def convert(folder: Path, out: Path) -> None:
    """Write a Transformers checkpoint as a CTranslate2 model in int8."""
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(folder), copy_files=["tokenizer.json"]).convert(str(out), quantization="int8", force=True)


def _translator(folder: Path, device: str) -> Callable[..., list[list[str]]]:
    """Greedy int8 decoding: a batch on each core at once, or one turn on all cores."""
    import ctranslate2

    threads = int(os.environ["OMP_NUM_THREADS"])
    loaded: dict[int, Any] = {}

    def translate(sources: list[list[str]], lengths: list[int] | None = None) -> list[list[str]]:
        workers = threads if len(sources) > 1 and device == "cpu" else 1
        if workers not in loaded:
            loaded.clear()
            loaded[workers] = ctranslate2.Translator(
                str(folder), device, compute_type="int8", inter_threads=workers, intra_threads=threads // workers
            )
        options: dict[str, Any] = {"max_decoding_length": MAX_OUTPUT}
        if lengths:
            options |= {"min_decoding_length": MAX_OUTPUT, "callback": lambda at: at.step + 1 >= lengths[at.batch_id]}
        results = loaded[workers].translate_batch(
            sources, beam_size=1, max_batch_size=_CT2_BATCH_TOKENS, batch_type="tokens", **options
        )
        outputs = [result.hypotheses[0] for result in results]
        assert lengths is None or list(map(len, outputs)) == lengths
        return outputs

    return translate


def ctranslate2_penman(folder: Path, device: str, known: Sequence[Turn] = ()) -> System:
    """CTranslate2 writing Penman. For turns in `known`, it takes as many steps as the right graph has tokens."""
    tokenizer, translate = load_tokenizer(folder), _translator(folder, device)
    lengths = target_lengths(folder, known)

    def parse(turns: Sequence[Turn]) -> list[str | None]:
        sources = [encoding.tokens for encoding in tokenizer.encode_batch([source_text(turn) for turn in turns])]
        outputs = translate(sources, [lengths[id(turn)] for turn in turns] if known else None)
        return [
            graph_of(tokenizer.decode([tokenizer.token_to_id(token) or 0 for token in output])) for output in outputs
        ]

    return parse


def ctranslate2_compact(folder: Path, ours: Path, device: str, known: Sequence[Turn]) -> System:
    """CTranslate2 on our compact checkpoint, for as many steps as the right output has. It has no grammar."""
    config, translate = read_config(ours), _translator(folder, device)
    assert isinstance(config, GeneratorConfig)
    encoder = InputEncoder(Tokenizer.from_file(ours / "tokenizer.json"), config)
    output_encoder = OutputEncoder(config, encoder.tokenizer)
    lengths = {id(t): len(output_encoder.encode(encoder.encode(t.text, t.context)[0], t.meaning)) for t in known}

    def parse(turns: Sequence[Turn]) -> list[str | None]:
        sources = [list(map(encoder.tokenizer.id_to_token, encoder.encode(t.text, t.context)[0].ids)) for t in turns]
        return [None for _ in translate(sources, [lengths[id(turn)] for turn in turns])]

    return parse


def amrlib(folder: Path, device: str) -> System:
    """amrlib's own parser with its own settings: 4 beams, batches of 12, fp32."""
    import transformers
    from amrlib.models.parse_xfm.inference import Inference

    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    limits = {"max_in_len": 512, "max_out_len": 512}
    inference = Inference(model=model, tokenizer=tokenizer, config=limits, device=device, ret_raw_gen=True)

    def parse(turns: Sequence[Turn]) -> list[str | None]:
        beams, width = inference.parse_sents([source_text(turn) for turn in turns]), inference.num_beams
        return [next(filter(None, map(graph_of, beams[n : n + width])), None) for n in range(0, len(beams), width)]

    return parse


def stock_generate(folder: Path, device: str, known: Sequence[Turn]) -> System:
    """Greedy `generate` in bf16, on batches sorted by length, for as many steps as the right graphs have tokens."""
    import torch
    import transformers

    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.bfloat16).to(device)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, truncation_side="left", model_max_length=MAX_INPUT)
    lengths = target_lengths(folder, known)
    size = 32 if device == "cpu" else _GPU_BATCH

    def parse(turns: Sequence[Turn]) -> list[str | None]:
        ordered = sorted(turns, key=lambda turn: len(source_text(turn)))
        for batch in (ordered[n : n + size] for n in range(0, len(ordered), size)):
            inputs = tokenizer(
                [source_text(turn) for turn in batch], padding=True, truncation=True, return_tensors="pt"
            ).to(device)
            steps = max(lengths[id(turn)] for turn in batch)
            tokenizer.batch_decode(model.generate(**inputs, min_new_tokens=steps, max_new_tokens=steps))
        return [None] * len(turns)

    return parse
