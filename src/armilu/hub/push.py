"""Upload a model, a dataset or the metric to the Hugging Face Hub."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, RepoCard, get_token

from armilu.errors import HubError
from armilu.files import bundled, read_text
from armilu.hub.download import limit_hub_timeout
from armilu.hub.failures import hub_cause, status_of

#: The files that ARMILU writes into each kind of folder. No other file in a folder is uploaded.
_OWN_FILES = {
    "model": (
        "armilu.json", "training.json", "config.json", "generation_config.json", "tokenizer.json",
        "tokenizer_config.json", "model*.safetensors", "model.safetensors.index.json", "model.onnx",
        "trained_turns.json",
    ),
    "dataset": ("build.json", "oddities.json", "armilu-*.parquet", "bio-*.parquet", "raw-*.parquet"),
}  # fmt: skip
#: The files by which an earlier push is recognised, for each type of repository or, for a Space, each SDK.
_MARKS = {
    "model": ("armilu.json",),
    "dataset": ("build.json", "armilu-*.parquet"),
    "gradio": ("armilu/__init__.py",),
    "static": ("*.py", "requirements.txt", "README.md"),
}
#: What the Hub itself writes into the files of a new repository, outside the header of its card.
_BOILERPLATE = {"README.md": r"\A\s*(Check out the configuration reference at \S+\s*)?\Z", "index.html": "static Space"}
_CHECK_TOKEN = "check the name, and that your token may write (`hf auth login`)"


class Repository:
    """A repository on the Hub to which the user's token may write.

    Creating this object creates the repository if necessary, as a private one unless `public` is set. It raises
    HubError if the token cannot write there, if the repository is public and `public` is not set, or if it holds
    something other than an earlier push of the same kind.
    """

    def __init__(self, name: str, repo_type: str, public: bool = False, sdk: str = "static") -> None:
        limit_hub_timeout()
        self.api, self.repo_type, self.public = HfApi(), repo_type, public
        #: Other repositories of the same study, to which this one's card will link.
        self.related: list[Repository] = []
        if not get_token():
            raise HubError(f"cannot push to {name}: there is no Hub token; run `hf auth login` or set HF_TOKEN")
        with _hub_errors(f"cannot push to {name}", _CHECK_TOKEN):
            space: dict[str, Any] = {"space_sdk": sdk} if repo_type == "space" else {}
            may_have_existed = "/" not in name or self.api.repo_exists(name, repo_type=repo_type)
            url = self.api.create_repo(name, repo_type=repo_type, private=not public, exist_ok=True, **space)
            self.name, self.url = url.repo_id, str(url)
            # Creating a repository that exists succeeds with a token that can only read.
            self.api.auth_check(self.name, repo_type=repo_type, write=True)
            private = self.api.repo_info(self.name, repo_type=repo_type).private
            foreign = self._foreign_file(sdk if repo_type == "space" else repo_type) if may_have_existed else None
        if not private and not public:
            raise HubError(f"{self.name} exists and is public; add --public to push to it, or choose another name")
        if foreign:
            raise HubError(
                f"{self.name} holds something else ({foreign!r:.80}), which a push would overwrite; choose another name"
            )
        if private and public:
            print(f"{self.name} exists and stays private; change that in its settings.", file=sys.stderr)

    def push_folder(self, folder: Path, changes: dict[str, bytes | None]) -> None:
        """Upload the files that ARMILU wrote in a model's or a dataset's folder, replacing those of an earlier push.

        `changes` gives the content to send in place of some files, or None for a file that is not to be sent.
        """
        patterns = _OWN_FILES[self.repo_type]
        files: dict[str, Path | bytes] = {path.name: path for own in patterns for path in folder.glob(own)}
        if (folder / "README.md").is_file():
            files["README.md"] = self._card(folder / "README.md")
        files = {name: content for name, content in (files | changes).items() if content is not None}
        retry_command = shlex.join(["armilu", "push", str(folder), self.name, *(["--public"] if self.public else [])])
        with _hub_errors(f"the upload to {self.name} failed", f"{folder} is kept; send it with `{retry_command}`"):
            # An earlier model's weights or an earlier dataset's splits would be loaded in place of the new ones.
            existing = self.api.list_repo_files(self.name, repo_type=self.repo_type)
            self._commit(
                files, [name for name in existing if name not in files and any(fnmatch(name, own) for own in patterns)]
            )

    def push_metric(self) -> None:
        """Upload the metric.

        Its script is renamed after the repository, which is the name that `evaluate` looks for.
        """
        folder = bundled("metric_script")
        files: dict[str, Path | bytes] = {
            f"{self.name.partition('/')[2]}.py": folder / "metric_script.py",
            "requirements.txt": folder / "requirements.txt",
            "README.md": self._card(folder / "README.md"),
        }
        self.push_files(files)

    def push_files(self, files: dict[str, Path | bytes]) -> None:
        """Upload files or their contents, given by the names that they will have in the repository."""
        with _hub_errors(f"the upload to {self.name} failed", "try again"):
            self._commit(files, [])

    def _foreign_file(self, kind: str) -> str | None:
        """Return a file that shows the repository to hold other work, or None if it is blank or is an earlier push."""
        names = self.api.list_repo_files(self.name, repo_type=self.repo_type)

        def text(name: str) -> str:
            path = Path(str(self.api.hf_hub_download(self.name, name, repo_type=self.repo_type)))
            return re.sub(r"\A---.*?\n---", "", path.read_text(encoding="utf-8", errors="replace"), flags=re.DOTALL)

        is_marked = all(any(fnmatch(name, mark) for name in names) for mark in _MARKS[kind])
        if is_marked and (kind != "static" or "ARMILU" in text("README.md")):
            return None
        others = [name for name in names if not re.fullmatch(r"\.gitattributes|LICEN[CS]E(\.\w+)?|style\.css", name)]
        others.sort(key=_BOILERPLATE.__contains__)
        return next((n for n in others if n not in _BOILERPLATE or not re.search(_BOILERPLATE[n], text(n))), None)

    def _card(self, path: Path) -> bytes:
        """Return a card whose snippets load from this repository, and which links to the related ones."""
        local_load = r'(load\(|load_dataset\(|model=)"\.(?:[^"\\]|\\.)*"'
        card = re.sub(local_load, rf'\1"{self.name}"', read_text(path))
        if self.related:
            links = (f"- {other.repo_type.title()}: [{other.name}]({other.url})\n" for other in self.related)
            linked = RepoCard(f"{card}\n## From the same study\n\n{''.join(links)}")
            if self.repo_type == "model":
                linked.data["datasets"] = [other.name for other in self.related if other.repo_type == "dataset"]
            card = str(linked)
        return card.encode()

    def _commit(self, files: dict[str, Path | bytes], stale: list[str]) -> None:
        operations: list[CommitOperation] = [
            *(CommitOperationAdd(*file) for file in files.items()),
            *map(CommitOperationDelete, stale),
        ]
        self.api.create_commit(self.name, operations, commit_message="Upload with ARMILU", repo_type=self.repo_type)


@contextmanager
def _hub_errors(what: str, advice: str) -> Iterator[None]:
    """Turn any error of the Hub's client inside the block into a HubError that says what failed and what to do."""
    try:
        yield
    except Exception as error:  # The client's errors have no common base.
        if advice == _CHECK_TOKEN and status_of(error) == 402:
            advice = "use an account or an organisation that has one"
        raise HubError(f"{what} ({hub_cause(error)}); {advice}") from None
