import json
import re
import shlex
from pathlib import Path

import pytest

from armilu.models.loading import STARTER

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/notation.md", "docs/parsing.md", "docs/ecosystem.md"])
def test_the_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert examples
    for example in examples:
        exec(example, {})


def test_the_starter_cards_snippets_run():
    exec("".join(re.findall(r"```python\n(.*?)```", (STARTER / "README.md").read_text(), re.S)), names := {})
    assert names["pipeline"](names["parse"].text, names["parse"].context)["penman"] == names["parse"].penman


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (name or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_way_from_twenty_examples_to_a_pushed_model(cli, hub, bases, tmp_path, monkeypatch):
    blocks = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs/your-data.md").read_text(), re.S)
    monkeypatch.chdir(tmp_path)
    Path("examples.csv").write_text(dict(blocks)["csv"])
    tiny = ["--base", bases / "bert", "--learning-rate", 4e-3, "--new-learning-rate", 2e-2, "--precision", "fp32"]
    tiny += ["--dropout", 0, "--no-freeze-embeddings", "--min-steps", 300]
    printed = []
    for command in (shlex.split(line)[1:] for kind, block in blocks if kind == "sh" for line in block.splitlines()):
        done = cli(*command, *tiny * (command[0] == "train"))
        assert done.status == 0, done.err
        printed.append(done.out)
    assert printed[0] == "train: 16 turns\nvalidation: 2 turns\ntest: 2 turns\n"
    assert printed[-1] == cli("parse", "--model", "runs/cafe", "When do you open?").out
    learnt = cli("evaluate", "--model", "me/cafe", "--data", "data/cafe", "--split", "train", "--json")
    assert json.loads(learnt.out)["turn_accuracy"] > 0.8
    assert hub.repos["model", "me/cafe"].private
