"""Writes the folders that show that a release's stored files still open.

Run it with that release installed, never with the working tree: `python tests/stored/make.py tests/stored/0.1.0`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import transformers
from corpus import write_source
from tiny import write_bases

ARMILU = [sys.executable, "-m", "armilu"]
QUICK = "--epochs 40 --min-steps 0 --batch-size 8 --learning-rate 6e-3 --new-learning-rate 2e-2 --dropout 0"
TURNS = [
    {"text": "I need a moderately priced hotel in the north."},
    {"text": "Yes, with parking. What's the address?", "context": ["I need a cheap hotel", "Is friday good?"]},
    {"text": "Thank you!", "context": ["It is on the hill."]},
    {"text": "I need a cheap hotel in the café"},
]


def run(command, cwd):
    return subprocess.run([*ARMILU, *command.split()], cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def shrink(source, out, auto_class, **sizes):
    """Write a base model that is smaller still than those of the tests, since these files are committed."""
    auto_class.from_config(transformers.AutoConfig.from_pretrained(source, **sizes)).save_pretrained(out)
    transformers.AutoTokenizer.from_pretrained(source).save_pretrained(out)


def main(out, scratch):
    out.mkdir()
    bases = write_bases(scratch)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "max_position_embeddings": 102}
    shrink(bases / "bert", out / "base", transformers.AutoModel, **sizes)
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 32, "num_layers": 1, "num_decoder_layers": 1}
    shrink(bases / "t5", scratch / "base", transformers.AutoModelForSeq2SeqLM, **sizes)

    run(f"build --source {write_source(scratch)} --out dataset", out)
    for name, recipe, base in [
        ("tagger", "starter", "base"),
        ("generator", "generator", scratch / "base"),
        ("penman-generator", "armilu-mt5", scratch / "base"),
    ]:
        run(f"train --recipe {recipe} --base {base} --data dataset --out {name} --precision fp32 {QUICK}", out)
    run("export --model tagger --out export --data dataset", out)
    (scratch / "turns.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in TURNS))
    for name in ("tagger", "generator", "penman-generator", "export"):
        parses = run(f"parse --model {name} --input {scratch / 'turns.jsonl'} --precision fp32", out)
        (out / f"{name}.jsonl").write_text(parses)

    # A run that was stopped part-way, on data with no validation split, and what it gave when it was resumed.
    rows = (f"a hotel for {n},Book(people={n})" if n % 3 else f"Thank you {n},Thank" for n in range(240))
    (scratch / "train.csv").write_text("\n".join(["text,acts", *rows]))
    run(f"build --source {scratch / 'train.csv'} --out unsplit-dataset", out)
    train = "train --recipe starter --base base --data unsplit-dataset --precision fp32 --epochs 4 --min-steps 0 --out"
    with subprocess.Popen([*ARMILU, *train.split(), "stopped-run"], cwd=out, stderr=subprocess.PIPE, text=True) as job:
        next(line for line in job.stderr if line.startswith("epoch 1"))
        job.terminate()
        job.stderr.read()
    (scratch / "resumed").mkdir()
    (out / "stopped-run").copy_into(scratch / "resumed")
    run(f"{train} {scratch / 'resumed/stopped-run'}", out)
    (scratch / "resumed/stopped-run/model.safetensors").copy(out / "resumed-run.safetensors")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
