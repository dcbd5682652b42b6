"""The package as users install it, from a wheel or a git URL, and used away from its checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT

import armilu

STORED = ROOT / "tests/stored/0.1.0"
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
METRIC = """
import evaluate, armilu.files
folder = armilu.files.bundled("metric_script")
assert "bundled" in folder.parts and armilu.files.bundled("accelerate_config.yaml").is_file()
print(evaluate.load(str(folder)).compute(predictions=["(b / bye)"], references=["(b / bye)"])["slot_f1"])
print(armilu.load_dataset("bio", "{source}", "test").num_rows)
"""
TEXTS = [
    "I'd like a cheap hotel, please.",
    "A table at Café Jello for 2 at 17:15",
    "東京 🙂 [SEP] </s> don\u2019t",
    "x" * 300,
]


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """What pip installs from: a wheel, and the URL of a repository. Both hold the working tree as it is now."""
    if not ((ROOT / ".git").exists() and shutil.which("git")):
        pytest.skip("this is no git checkout")
    clone = (folder := tmp_path_factory.mktemp("checkout")) / "clone"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m all"):
        run("git", *command.split(), cwd=clone)
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, clone)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{clone.as_uri()}"}


def test_the_package_does_not_require_itself_by_name(checkout):
    with zipfile.ZipFile(checkout["wheel"]) as wheel:
        metadata = wheel.read(f"armilu-{armilu.__version__}.dist-info/METADATA").decode()
    required = [line for line in metadata.splitlines() if line.startswith("Requires-Dist: ")]
    assert any("gradio" in line and "'all'" in line for line in required)
    assert not any("armilu" in line for line in required)


def test_a_wheel_and_a_git_url_give_one_package_that_does_every_job(checkout, source, bases, tmp_path):
    for target, origin in checkout.items():
        run(*PIP, "install", *OFFLINE, "--no-compile", "--target", tmp_path / target, origin)
    from_wheel, from_git = (
        {path.relative_to(site): path.read_bytes() for path in site.glob("armilu/**/*.*")}
        for site in (tmp_path / "wheel", tmp_path / "git")
    )
    assert from_wheel == from_git

    changed = {"PYTHONPATH": str(tmp_path / "git"), "HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    away = {"cwd": tmp_path, "env": os.environ | changed}
    command = [sys.executable, tmp_path / "git" / "bin" / "armilu"]
    assert run(*command, "parse", "Thank you!", **away) == "(g / general-thank)\n"
    run(*command, "build", "--source", source, "--out", "data", **away)
    run(*command, "train", "--base", bases / "bert", "--data=data", "--out=m", "--max-steps=2", **away)
    assert json.loads(run(*command, "evaluate", "--data=data", "--report=report.html", "--json", **away))["turns"] == 9
    assert run(sys.executable, "-c", METRIC.format(source=source), **away) == "1.0\n9\n"


@pytest.mark.skipif(not os.environ.get("ARMILU_TEST_INSTALL"), reason="ARMILU_TEST_INSTALL is not set")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_core_is_light_parses_and_names_the_extra_that_a_command_lacks(checkout, origin, trained, data, tmp_path):
    run(sys.executable, "-m", "venv", venv := tmp_path / "venv")
    python, command = venv / "bin/python", venv / "bin/armilu"
    away = {"cwd": tmp_path, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    run(python, "-m", "pip", "install", "--quiet", checkout[origin], **away)
    installed = dict(line.split("==") for line in run(python, "-m", "pip", "list", "--format=freeze", **away).split())
    assert "torch" not in installed and not installed["tokenizers"].startswith("0.")
    assert int(run("du", "-sk", venv).split()[0]) * 1024 <= 350_000_000

    # This environment has an older tokenizers, so equal parses show that the two versions agree.
    (tmp_path / "turns.jsonl").write_text("".join(json.dumps({"text": t, "context": TEXTS}) + "\n" for t in TEXTS))
    for model in ("starter", STORED / "export", armilu.export(trained("mt5-tagger"), tmp_path / "t5").path):
        printed = run(command, "parse", "--input", "turns.jsonl", "--model", model, **away)
        expected = [armilu.load(model).parse(text, TEXTS).to_dict() for text in TEXTS]
        assert list(map(json.loads, printed.splitlines())) == expected
    (tmp_path / "parsed.jsonl").write_text(printed)
    assert "turn accuracy 100.0" in run(
        command, "score", "--predictions=parsed.jsonl", "--references=parsed.jsonl", **away
    )

    for extra, *arguments in [
        ("train", "build", "--source=turns.jsonl", "--out=out"),
        ("train", "train", f"--data={data}", "--out=out"),
        ("train", "evaluate", f"--data={data}"),
        ("train", "compare", "starter", "starter", f"--data={data}"),
        ("train", "export", f"--model={STORED / 'tagger'}", "--out=out"),
        ("train", "push", data, "me/data"),
        ("train", "reproduce", "--out=out"),
        ("train", "parse", "hi", f"--model={STORED / 'tagger'}"),
        ("train", "parse", "hi", f"--model={STORED / 'generator'}"),
        ("serve", "serve"),
        ("demo", "demo"),
    ]:
        (line,) = run(command, *arguments, status=1, **away).splitlines()
        assert f"needs the `{extra}` extra" in line and "install armilu" not in line
    assert not (tmp_path / "out").exists()
    assert "Would install" in (planned := run(*shlex.split(line.partition("run: ")[2]), "--dry-run", **away))
    assert " gradio-" in planned.partition("Would install")[2]
