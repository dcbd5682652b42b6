"""Percent-encoding, which lets any label or value be written in a graph or a BIO tag and read back unchanged.

This is a stored format. `docs/notation.md` lists the rules.
"""

import re
from functools import lru_cache
from urllib.parse import unquote

_UNPRINTABLE = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff"
_IN_VALUE = re.compile(rf'[%"\\{_UNPRINTABLE}]')
_IN_LABEL = re.compile(rf'[%"\\()/:~#+=\s{_UNPRINTABLE}]')
_RESERVED = re.compile(r"^(?:a(?=nd$)|d(?=ialogue$)|o(?=p\d+$)|r(?=ef$)|i(?=nstance$))|-(?=of$)")
_EMPTY_LABEL = "%"


def _encode(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))


def escape_value(value: str) -> str:
    """Escape a value so that it can stand between the quotes of a graph.

    >>> escape_value('the "eagle"')
    'the %22eagle%22'
    """
    return _IN_VALUE.sub(_encode, value)


@lru_cache(maxsize=4096)
def escape_label(label: str) -> str:
    """Escape the name of an intent, a slot or a type, so that it is one symbol and is not taken for syntax.

    >>> [escape_label(label) for label in ("check-in", "book day", "op1", "part-of")]
    ['check-in', 'book%20day', '%6Fp1', 'part%2Dof']
    """
    return _RESERVED.sub(_encode, _IN_LABEL.sub(_encode, label)) or _EMPTY_LABEL


def unescape_value(text: str) -> str:
    """Undo `escape_value`. Raises UnicodeDecodeError if the escaped bytes are not UTF-8."""
    return unquote(text, errors="surrogatepass")


@lru_cache(maxsize=4096)
def unescape_label(text: str) -> str:
    """Undo `escape_label`."""
    return "" if text == _EMPTY_LABEL else unescape_value(text)
