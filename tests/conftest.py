"""Every test runs against a loopback Hub, with an empty cache and no token."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hub_server import WRITE_TOKEN, Hub
from hypothesis import settings

ROOT = Path(__file__).parents[1]

# The Hugging Face libraries read these when they are imported.
HUB, HOME = Hub(), tempfile.mkdtemp(prefix="armilu-tests-")
for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
    del os.environ[name]
os.environ.update(
    HF_ENDPOINT=HUB.url,
    HF_HOME=HOME,
    HF_HUB_DISABLE_XET="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    HF_HUB_DISABLE_TELEMETRY="1",
    GRADIO_ANALYTICS_ENABLED="False",
)
os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run in parallel, with a process for each core.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


#: A test that uses one of these fixtures is marked as slow.
SLOW_FIXTURES = {"trained", "worker", "browser", "corpora", "mbert", "checkout"}


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_unconfigure():
    shutil.rmtree(HOME)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def refusal(self):
        """The one line of a command that failed."""
        assert self.status != 0
        assert "Traceback" not in self.err
        (line,) = [line for line in self.err.splitlines() if line.startswith("armilu")]
        return line


def run(*arguments):
    """Run the command line in this process, and return its exit status."""
    from armilu.cli import main

    try:
        return main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        capsys.readouterr()
        return Result(run(*arguments), *capsys.readouterr())

    return call


@pytest.fixture
def hub(monkeypatch):
    HUB.reset()
    monkeypatch.setenv("HF_TOKEN", WRITE_TOKEN)
    return HUB


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    from corpus import write_source

    return write_source(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="session")
def data(source, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "data"
    assert run("build", "--source", source, "--out", out) == 0
    return out


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    from tiny import write_bases

    return write_bases(tmp_path_factory.mktemp("bases"))


#: A name for each way through the trainer, with its recipe, its base and any options.
KINDS = {
    "bert-tagger": ("bio-mbert", "bert"),
    "mt5-tagger": ("bio-mt5", "mt5"),
    "mt5-penman": ("armilu-mt5", "mt5"),
    "mt5-compact": ("generator", "mt5"),
    "t5-compact": ("generator", "t5"),
    "t5-token-tagger": ("tagger", "t5", "--pooling=tokens"),
    "clause-tagger": ("tagger", "bert", "--pooling=clauses", "--off-topic=0"),
}


@pytest.fixture(scope="session")
def trained(data, bases, tmp_path_factory):
    """Gives the folder of a tiny model that has learnt the small corpus, training it on first use."""
    root = tmp_path_factory.mktemp("trained")

    def model(kind):
        recipe, base, *more = KINDS[kind]
        if not (root / kind).exists():
            options = ["--epochs", 25, "--batch-size", 8, "--learning-rate", 4e-3, "--new-learning-rate", 2e-2]
            options += ["--min-steps", 0, "--dropout", 0, "--precision", "fp32", "--base", bases / base, *more]
            assert run("train", "--recipe", recipe, "--data", data, "--out", root / kind, *options) == 0
        return root / kind

    return model


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """Moves into an empty folder, and writes the manual's twenty examples there as examples.csv."""
    monkeypatch.chdir(tmp_path)
    Path("examples.csv").write_text(re.search(r"```csv\n(.*?)```", (ROOT / "docs/your-data.md").read_text(), re.S)[1])
    return "examples.csv"


@pytest.fixture
def tiny_starter(bases, monkeypatch):
    """Makes the `starter` recipe train the tiny BERT, fast enough for it to learn a few examples."""
    from armilu.training import recipe

    tiny = {"base": str(bases / "bert"), "learning_rate": 4e-3, "new_learning_rate": 2e-2, "dropout": 0.0}
    tiny |= {"freeze_embeddings": False, "min_steps": 150}
    read = recipe.named_toml
    monkeypatch.setattr(
        recipe, "named_toml", lambda name, *more: read(name, *more) | (tiny if name == "starter" else {})
    )


#: Text that would do harm if a page took it for markup.
HOSTILE = '<img src=x onerror="document.title=1"></script>{{7*7}}\'"&amp;'


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        sandbox = hasattr(os, "geteuid") and os.geteuid() != 0
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=sandbox)


@pytest.fixture
def page(browser):
    """A page that may load nothing from beyond this machine."""
    from playwright.sync_api import expect

    with browser.new_page() as opened:
        opened.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        expect.set_options(timeout=30_000)
        yield opened


def optional_folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def corpora():
    """A folder with multiwoz_stand_in/ and multiwoz23_fragments/."""
    return optional_folder("ARMILU_TEST_CORPORA")


@pytest.fixture(scope="session")
def mbert():
    """A folder with google-bert/bert-base-multilingual-cased."""
    return optional_folder("ARMILU_TEST_MBERT")
