"""One interface to both versions of the `tokenizers` library.

Transformers needs a version below 1.0, while an install without Transformers gets 1.x. There, a tokenizer has to be
compiled before it can encode, and an encoding no longer lists its tokens as text.
"""

from pathlib import Path
from typing import Any, Self

import tokenizers

from armilu.errors import ModelError

#: The token ids of one word or symbol.
type Pieces = tuple[int, ...]


class Tokenizer:
    """Turns text into token ids, with no padding and no truncation."""

    def __init__(self, backend: Any) -> None:
        """Wrap a `tokenizers.Tokenizer`, whose own padding and truncation are switched off."""
        if hasattr(backend, "compile"):
            backend.padding = backend.truncation = None
            backend = backend.compile()
        else:
            backend.no_padding()
            backend.no_truncation()
        self._backend = backend

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Read a `tokenizer.json`."""
        return cls(tokenizers.Tokenizer.from_file(str(path)))

    def encode(self, text: str, add_special_tokens: bool = False) -> Pieces:
        """Return the token ids of a text, optionally between special tokens such as `[CLS]` and `[SEP]`."""
        return tuple(self._backend.encode(text, add_special_tokens=add_special_tokens).ids)

    def id_to_token(self, token_id: int) -> str:
        """Return the vocabulary's entry for an id."""
        return self._backend.id_to_token(token_id)

    def token_to_id(self, token: str) -> int:
        """Return the id of a token that the model relies on. Raises ModelError if the vocabulary lacks it."""
        if (token_id := self._backend.token_to_id(token)) is None:
            raise ModelError(f"the model's tokenizer lacks the token {token}")
        return token_id
