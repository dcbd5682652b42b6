"""Fill the Markdown templates of model and dataset cards."""

import re
from typing import Any

import jinja2
import yaml

from armilu.files import bundled


def fill(template: str, header: dict[str, Any], **values: Any) -> str:
    """Return a card's text: `header` as the YAML metadata that the Hub reads, and then the filled template."""
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters["plain"] = plain
    body = environment.from_string(bundled(template).read_text(encoding="utf-8")).render(values)
    return f"---\n{yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}---\n\n{body}"


def known_metadata(license: str, locale: str) -> dict[str, Any]:
    """Return the `license` and the `language` of a card's header, as far as they are known.

    >>> known_metadata("", "en-GB")
    {'language': ['en']}
    """
    language = re.match("[a-z]{2,3}(?![a-z])", locale.lower())  # The Hub refuses a region after the language.
    return ({"license": license} if license else {}) | ({"language": [language[0]]} if language else {})


def plain(text: object) -> str:
    """Escape a user's text so that Markdown shows it as it is, on one line.

    >>> plain("<b>a|b</b>")
    '&#60;b&#62;a&#124;b&#60;/b&#62;'
    """
    return re.sub(r"[\\`*_\[\]<>|&$~!#\r\n]|:(?=//)", lambda match: f"&#{ord(match[0])};", str(text))
