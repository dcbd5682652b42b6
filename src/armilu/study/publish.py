"""Put a study on the Hub: the dataset, the metric and every model, with cards that link to each other."""

from collections.abc import Iterable
from pathlib import Path

from armilu.hub.push import Repository


class Publisher:
    """The repositories `PREFIX-data`, `PREFIX-metric` and `PREFIX-name` for each model, created and checked."""

    def __init__(self, prefix: str, models: Iterable[str], public: bool) -> None:
        kinds = {"data": "dataset", "metric": "space"} | dict.fromkeys(models, "model")
        self.repositories = {name: Repository(f"{prefix}-{name}", kind, public) for name, kind in kinds.items()}
        for repository in self.repositories.values():
            repository.related = [other for other in self.repositories.values() if other is not repository]

    def push(self, out: Path) -> list[str]:
        """Upload all, and return their addresses."""
        for name, repository in self.repositories.items():
            if name == "metric":
                repository.push_metric()
            else:
                repository.push_folder(out / name)
        return [repository.url for repository in self.repositories.values()]
