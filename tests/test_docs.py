import annotationlib
import doctest
import importlib
import inspect
import json
import re
import shlex

import pytest
from conftest import ROOT

import armilu
from armilu.files import STARTER
from docs import reference

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/notation.md",
        "docs/parsing.md",
        "docs/ecosystem.md",
        "docs/few-examples.md",
        "docs/typed-values.md",
    ],
)
def test_the_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert examples
    for example in examples[: 1 if page == "README.md" else None]:  # Its second example trains, and is run below.
        if not example.startswith("import ray"):  # That one has a test of its own.
            exec(example, {})


@pytest.mark.parametrize(
    "model",
    [
        "starter",
        *(
            pytest.param(m, marks=pytest.mark.slow)
            for m in ("bert-tagger", "mt5-tagger", "t5-token-tagger", "clause-tagger")
        ),
    ],
)
def test_an_export_runs_without_armilu(model, request, tmp_path):
    folder = STARTER if model == "starter" else armilu.export(request.getfixturevalue("trained")(model), tmp_path).path
    program = re.search(r"```python\n(.*?)```", (ROOT / "docs/onnx.md").read_text(), re.S)[1]
    program = program.replace('"src/armilu/starter"', repr(str(folder)))
    assert "armilu" not in re.findall(r"import (\w+)", program)
    exec(program if model == "starter" else program.partition("\nlabels, tags")[0], names := {})
    (act,) = (
        armilu.load(folder)
        .parse(text := "I need a cheap restaurant" if model == "starter" else "I need a cheap hotel")
        .acts
    )
    words = re.search(r"findall\((.*), text.replace", program)[1]
    typed = "I don't mind, it's at 9:30am!"
    pieces = armilu.load(folder).encoder.encode(typed)[0].turn.pieces
    assert [tuple(names["tokens_of"](word)) for word in re.findall(eval(words), typed)] == pieces
    labels, tags = names["tag"](text)
    assert (labels, [pair for pair in tags if pair[1] != "O"]) == (
        [act.intent],
        [(act.value, f"B-{act.intent}+{act.slot}")],
    )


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


@pytest.mark.slow
def test_the_way_from_twenty_examples_to_a_pushed_model(cli, hub, examples, tiny_starter):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/your-data.md").read_text(), re.S)
    printed = []
    for command in (shlex.split(line)[1:] for block in blocks for line in block.splitlines()):
        done = cli(*command, *["--precision=fp32"] * (command[0] == "train"))
        assert done.status == 0, done.err
        printed.append(done.out)
    assert "train: 17 turns\nvalidation: 2 turns\ntest: 1 turns\n" in printed
    assert printed[-1] == cli("parse", "--model", "runs/cafe", "When do you open?").out
    learnt = cli("evaluate", "--model", "me/cafe", "--data", examples, "--split", "train", "--json")
    assert json.loads(learnt.out)["turn_accuracy"] > 0.8
    assert hub.repos["model", "me/cafe"].private


@pytest.mark.slow
def test_the_readmes_training_examples_run(hub, examples, tiny_starter, capsys):
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[-1], {"armilu": armilu})
    assert 0 <= float(capsys.readouterr().out) <= 1
    assert "model.onnx" in hub.repos["model", "me/cafe"].files


def modules_with_examples():
    for path in sorted(ROOT.glob("src/**/*.py")):
        if ">>>" in path.read_text():
            name = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
            yield pytest.param(name, marks=[pytest.mark.slow] * (name == "armilu.api"))


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_in_docstrings_are_right(name, hub, examples, tiny_starter):
    results = doctest.testmod(importlib.import_module(name), extraglobs={"armilu": armilu})
    assert results.attempted and not results.failed


def test_each_public_function_documents_its_arguments_and_has_an_example():
    for function in filter(inspect.isfunction, (getattr(armilu, name) for name in armilu.__all__)):
        about = inspect.getdoc(function)
        assert re.findall(r"^    \**(\w+): ", about.partition("Args:")[2].partition("\n\n")[0], re.M) == list(
            inspect.signature(function, annotation_format=annotationlib.Format.STRING).parameters
        )
        assert ">>>" in about.partition("Example:")[2], function


def test_the_reference_pages_are_up_to_date():
    for name, text in reference.pages().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run `python -m docs.reference`"


def test_nothing_tells_users_to_install_the_package_by_name():
    files = [
        *PAGES,
        *ROOT.glob("*_script/*.*"),
        ROOT / "model_card.md",
        *ROOT.glob("src/**/*.py"),
        STARTER / "README.md",
    ]
    by_name = re.compile(r"""(install|upgrade|add)( +-[-\w]+)* +["'`]?armilu|^armilu[^ ]*$""", re.M)
    assert [path.name for path in files if by_name.search(path.read_text(encoding="utf-8"))] == []
