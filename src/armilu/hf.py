"""Importing this module teaches Transformers the task `armilu`, and its `Auto` classes ARMILU's exported models.

>>> import transformers
>>> transformers.pipeline("armilu")("Thank you!")["penman"]
'(g / general-thank)'
"""

from pathlib import Path
from typing import Any, Self

import torch
import transformers
from transformers.pipelines import PIPELINE_REGISTRY

from armilu.errors import ModelError
from armilu.models.loading import STARTER, load, model_folder
from armilu.models.parser import Parser, is_many

_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only")
_PRECISIONS = {"None": "auto", "auto": "auto", "float32": "fp32", "bfloat16": "bf16"}


class ArmiluConfig(transformers.PreTrainedConfig):
    """The config of an exported model, whose network is ONNX."""

    model_type = "armilu"


class ArmiluModel(transformers.PreTrainedModel):
    """Any of ARMILU's checkpoints as a Transformers model. Calling it is `Parser.parse`."""

    config_class = ArmiluConfig

    def __init__(self, folder: Path, precision: str = "auto") -> None:
        super().__init__(ArmiluConfig())
        self.folder, self.precision = folder, precision
        # The parser's weights are packed for its engine. This is what `to` moves, and what `device` reads.
        self.anchor = torch.nn.Parameter(torch.empty(0), requires_grad=False)
        self.parsers: dict[torch.device, Parser] = {}

    @classmethod
    def from_pretrained(cls, name: str | Path, *_: Any, dtype: Any = None, **options: Any) -> Self:
        """Find a checkpoint by its folder or Hub id."""
        if not (precision := _PRECISIONS.get(str(dtype).removeprefix("torch."))):
            raise ModelError(f"dtype {dtype} is not supported; use torch.bfloat16 or torch.float32")
        hub = {key: options[key] for key in _HUB_OPTIONS if options.get(key) is not None}
        return cls(model_folder(name, **hub), precision).eval()

    def save_pretrained(self, *_: Any, **__: Any) -> None:
        """Refused, since Transformers would write a checkpoint with no weights."""
        raise ModelError(f"a parser is not changed by use; copy {self.folder}, or upload it with `armilu push`")

    @property
    def parser(self) -> Parser:
        """The parser, loaded on the model's present device."""
        if self.device not in self.parsers:
            self.parsers = {self.device: load(self.folder, str(self.device), self.precision)}
        return self.parsers[self.device]

    def forward(self, text: Any, context: Any = None) -> Any:
        """Parse one turn, or a list of turns."""
        return self.parser.parse(text, context)


class ArmiluPipeline(transformers.Pipeline):
    """Takes a text with its `context`, a dict of the two, or a list of either. Gives each parse as a dict."""

    _load_tokenizer = _load_processor = _load_feature_extractor = False
    _load_image_processor = _load_video_processor = False

    def __init__(self, model: Any, **options: Any) -> None:
        if not isinstance(model, ArmiluModel):
            raise ModelError("give the pipeline `model=` as the folder or Hub id of one of ARMILU's checkpoints")
        super().__init__(model, **options)

    def __call__(self, inputs: Any, context: Any = None, batch_size: Any = None, num_workers: Any = None) -> Any:
        """Parse. The parser makes its own batches, whatever `batch_size` and `num_workers` are."""
        context = self._preprocess_params["context"] if context is None else context
        return self.postprocess(self._forward(self.preprocess(inputs, context)))

    def _sanitize_parameters(self, context: Any = None, **_: Any) -> tuple[dict[str, Any], ...]:
        return {"context": context}, {}, {}

    def preprocess(self, inputs: Any, context: Any = None) -> tuple[Any, Any]:
        """The arguments of `Parser.parse`."""
        if isinstance(inputs, dict):
            return inputs.get("text"), inputs.get("context", context)
        if not is_many(inputs) or context is not None:
            return inputs, context
        rows = [row if isinstance(row, dict) else {"text": row} for row in inputs]
        return [row.get("text") for row in rows], [row.get("context") for row in rows]

    def _forward(self, arguments: tuple[Any, Any]) -> Any:
        return self.model(*arguments)

    def postprocess(self, parses: Any) -> Any:
        """Plain data."""
        return [parse.to_dict() for parse in parses] if isinstance(parses, list) else parses.to_dict()


transformers.AutoConfig.register(ArmiluConfig.model_type, ArmiluConfig)
transformers.AutoModel.register(ArmiluConfig, ArmiluModel)
PIPELINE_REGISTRY.register_pipeline(
    "armilu", ArmiluPipeline, pt_model=ArmiluModel, default={"model": (str(STARTER), None)}, type="text"
)
