"""Tiny real Transformers models with random weights, and tokenizers that know only a little English."""

import string

import torch
import transformers
from corpus import dialogues

WORDS = sorted({word for _, dialogue in dialogues() for turn in dialogue["log"] for word in turn["text"].split()})
CHARACTERS = string.ascii_letters + string.digits + "\"'!#$%&()+,-./:;=?_"
SIZES = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4}


def write_bases(folder):
    torch.manual_seed(0)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *CHARACTERS, *(f"##{c}" for c in CHARACTERS)]
    vocabulary = {piece: n for n, piece in enumerate(dict.fromkeys(pieces))}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=2, num_attention_heads=4, intermediate_size=64
    )
    transformers.BertModel(config).save_pretrained(folder / "bert")
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder / "bert")

    syntax = ["(", ")", '"', ":op1", ":op2", "and", "Hotel-Inform", "Hotel-Request", "general-thank"]
    syntax += [f"{mark}{slot}" for slot in ("Price", "Area", "Parking", "Addr") for mark in ("", ":")]
    words = dict.fromkeys([*WORDS, *map(str.lower, WORDS), *syntax])
    scored = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), ("\u2581", -3.0), *((c, -5.0) for c in CHARACTERS)]
    scored += [*((f"\u2581{word}", -2.0) for word in words), ("<extra_id_0>", 0.0)]
    tokenizer = transformers.T5Tokenizer(scored, extra_ids=1)
    ids = {"vocab_size": len(tokenizer), "decoder_start_token_id": 0}
    t5 = transformers.T5ForConditionalGeneration(transformers.T5Config(**ids, **SIZES))
    mt5 = transformers.MT5ForConditionalGeneration(transformers.MT5Config(**ids, **SIZES))
    untied = transformers.T5ForConditionalGeneration(transformers.T5Config(**ids, **SIZES, tie_word_embeddings=False))
    for model in (mt5, untied):  # As in the real mT5 and Flan-T5, the output layer is a matrix of its own.
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) * 0.2)
        model.config.tie_word_embeddings = False
    for name, model in (("t5", t5), ("mt5", mt5), ("t5-untied", untied)):
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder
