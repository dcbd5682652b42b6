"""The Transformers integration. Importing this module registers the pipeline task `armilu` and the `Auto` classes.

>>> import transformers
>>> transformers.pipeline("armilu")("Thank you!")["penman"]
'(g / general-thank)'
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any, Self

from armilu.errors import DataError, ModelError
from armilu.extras import needs_extra
from armilu.files import STARTER, StrPath
from armilu.models.loading import load, model_folder
from armilu.models.parser import CHUNK_SIZE, ROW_OPTIONS, Parser, is_batch

with needs_extra("train", "armilu.hf"):
    import torch
    import transformers
    from transformers.pipelines import PIPELINE_REGISTRY

_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only")
_PRECISIONS = {"None": "auto", "auto": "auto", "float32": "fp32", "bfloat16": "bf16"}


class ArmiluConfig(transformers.PreTrainedConfig):
    """The Transformers config of an exported model. It is empty, because `armilu.json` has the real settings."""

    model_type = "armilu"


class ArmiluModel(transformers.PreTrainedModel):
    """Wraps any ARMILU checkpoint as a Transformers model. Calling the model is the same as calling `Parser.parse`."""

    config_class = ArmiluConfig

    def __init__(self, folder: Path, precision: str = "auto") -> None:
        super().__init__(ArmiluConfig())
        self.folder, self.precision = folder, precision
        # The real weights belong to the parser's engine. This empty parameter lets `to()` and `device` work.
        self.anchor = torch.nn.Parameter(torch.empty(0), requires_grad=False)
        self.parsers: dict[torch.device, Parser] = {}

    @classmethod
    def from_pretrained(cls, name: StrPath, *_: Any, dtype: Any = None, **options: Any) -> Self:
        """Find a checkpoint by its folder or Hub id. Its weights are loaded on first use."""
        if not (precision := _PRECISIONS.get(str(dtype).removeprefix("torch."))):
            raise ModelError(f"dtype {dtype} is not supported; use torch.bfloat16 or torch.float32")
        hub = {key: options[key] for key in _HUB_OPTIONS if options.get(key) is not None}
        return cls(model_folder(name, **hub), precision).eval()

    def save_pretrained(self, *_: Any, **__: Any) -> None:
        """Raise ModelError, because Transformers would write a checkpoint without the weights."""
        raise ModelError(f"a parser is not changed by use; copy {self.folder}, or upload it with `armilu push`")

    @property
    def parser(self) -> Parser:
        """The parser, which is loaded again whenever the model has been moved to another device.

        On a Mac, Transformers chooses MPS by itself. The parser then stays on the CPU, which is known to work.
        """
        if self.device not in self.parsers:
            device = "cpu" if self.device.type == "mps" else str(self.device)
            self.parsers = {self.device: load(self.folder, device, self.precision)}
        return self.parsers[self.device]

    def forward(self, text: Any, context: Any = None, now: Any = None, locale: Any = None) -> Any:
        """Parse one turn, or a list of turns."""
        return self.parser.parse(text, context, now=now, locale=locale)


class ArmiluPipeline(transformers.Pipeline):
    """The pipeline for the task `armilu`. It returns each parse as a dict.

    It takes a text with its `context`, `now` and `locale`, a dict of those, a list of texts or dicts, or a torch
    dataset of them.
    """

    _load_tokenizer = _load_processor = _load_feature_extractor = False
    _load_image_processor = _load_video_processor = False

    def __init__(self, model: Any, **options: Any) -> None:
        if not isinstance(model, ArmiluModel):
            raise ModelError("give the pipeline `model=` as the folder or Hub id of one of ARMILU's checkpoints")
        super().__init__(model, **options)

    def __call__(
        self,
        inputs: Any,
        context: Any = None,
        batch_size: Any = None,
        num_workers: Any = None,
        *,
        now: Any = None,
        locale: Any = None,
    ) -> Any:
        """Parse the inputs. `batch_size` and `num_workers` are ignored, because the parser makes its own batches."""
        given = {"context": context, "now": now, "locale": locale}
        shared = self._preprocess_params | {name: value for name, value in given.items() if value is not None}
        if isinstance(inputs, torch.utils.data.Dataset) and not isinstance(inputs, Iterable):
            if shared["context"] is not None:
                raise DataError("with a dataset, give each row its own `context`")
            return _ParseStream(partial(self, **shared), inputs)
        return self.postprocess(self._forward(self.preprocess(inputs, **shared)))

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        return {name: options.get(name) for name in ROW_OPTIONS}, {}, {}

    def preprocess(self, inputs: Any, **shared: Any) -> dict[str, Any]:
        """Convert the pipeline's inputs to the arguments of `Parser.parse`. A row's fields replace `shared` ones."""
        if isinstance(inputs, dict):
            return {name: inputs.get(name, shared.get(name)) for name in ("text", *ROW_OPTIONS)}
        if not is_batch(inputs) or shared.get("context") is not None or any(map(is_batch, shared.values())):
            return {"text": inputs, **shared}
        rows = [row if isinstance(row, dict) else {"text": row} for row in inputs]
        return {name: [row.get(name, shared.get(name)) for row in rows] for name in ("text", *ROW_OPTIONS)}

    def _forward(self, arguments: dict[str, Any]) -> Any:
        return self.model(**arguments)

    def postprocess(self, parses: Any) -> Any:
        """Convert a parse, or a list of them, to dicts."""
        return [parse.to_dict() for parse in parses] if isinstance(parses, list) else parses.to_dict()


class _ParseStream:
    """The parses of a torch dataset, such as a `KeyDataset`. As in other pipelines, they are made while you iterate."""

    def __init__(self, pipeline: Callable[[list[Any]], Any], dataset: Any) -> None:
        self.pipeline, self.dataset = pipeline, dataset
        self._remaining = iter(self)

    def __next__(self) -> dict[str, Any]:
        return next(self._remaining)

    def __len__(self) -> int:
        return len(self.dataset)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        rows = (self.dataset[n] for n in range(len(self)))
        for chunk in batched(rows, CHUNK_SIZE, strict=False):
            yield from self.pipeline(list(chunk))


transformers.AutoConfig.register(ArmiluConfig.model_type, ArmiluConfig)
transformers.AutoModel.register(ArmiluConfig, ArmiluModel)
PIPELINE_REGISTRY.register_pipeline(
    "armilu", ArmiluPipeline, pt_model=ArmiluModel, default={"model": (str(STARTER), None)}, type="text"
)
