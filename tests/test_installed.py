"""The package away from its checkout. The dependencies are this environment's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
METRIC = """
import evaluate, armilu.files
folder = armilu.files.bundled("metric_script")
assert "bundled" in folder.parts and armilu.files.bundled("accelerate_config.yaml").is_file()
print(evaluate.load(str(folder)).compute(predictions=["(b / bye)"], references=["(b / bye)"])["slot_f1"])
print(armilu.load_dataset("bio", "{source}", "test").num_rows)
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not ((ROOT / ".git").exists() and shutil.which("git")), reason="this is no git checkout")
def test_a_wheel_and_a_git_url_give_one_package_that_does_every_job(source, bases, tmp_path):
    clone, pip = tmp_path / "clone", [sys.executable, "-m", "pip", "--quiet"]
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m all"):
        run("git", *command.split(), cwd=clone)
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, clone)
    for target, origin in (("wheel", next(tmp_path.glob("*.whl"))), ("git", f"git+{clone.as_uri()}")):
        run(*pip, "install", *offline, "--no-compile", "--target", tmp_path / target, origin)
    shutil.rmtree(clone)
    from_wheel, from_git = (
        {path.relative_to(site): path.read_bytes() for path in site.glob("armilu/**/*.*")}
        for site in (tmp_path / "wheel", tmp_path / "git")
    )
    assert from_wheel == from_git

    changed = {"PYTHONPATH": str(tmp_path / "git"), "HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    away = {"cwd": tmp_path, "env": os.environ | changed}
    armilu = [sys.executable, tmp_path / "git" / "bin" / "armilu"]
    assert run(*armilu, "parse", "Thank you!", **away) == "(g / general-thank)\n"
    run(*armilu, "build", "--source", source, "--out", "data", **away)
    run(
        *armilu, "train", "--recipe=tagger", "--base", bases / "bert", "--data=data", "--out=m", "--max-steps=2", **away
    )
    assert json.loads(run(*armilu, "evaluate", "--data=data", "--report=report.html", "--json", **away))["turns"] == 9
    assert run(sys.executable, "-c", METRIC.format(source=source), **away) == "1.0\n9\n"
