"""The words of a text, as every model sees them in training and in parsing.

Typed text (`I'd`, `17:15,`) and pre-tokenised text (`I 'd`, `17:15 ,`) give the same words.
"""

import unicodedata

import regex

from armilu.notation.bio import Span

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_APOSTROPHE = "['\u2019]"
_NOT = rf"(?:[nN]{_APOSTROPHE}[tT]\b)"
_WORD = regex.compile(
    rf"""\s*+(*SKIP)(
           (?![cC][aA][nN])[a-zA-Z]++(?=[\ .,?!]) | [.,?!](?=\ |$)    # most words, found quickly
         | \d+(?:[:.,]\d+)+{_LETTER}*                                # 17:15, 12.50, 9:30am
         | {_NOT} | {_APOSTROPHE}(?i:[sdm]|ll|re|ve)\b               # n't, 's, 'll
         | {_LETTER}+(?={_NOT})                                      # the "do" of "don't"
         | \b(?i:can(?=not\b))
         | {_LETTER}+
         | (?![\s\p{{Cc}}\p{{Cf}}\p{{Cs}}])\X                        # any other visible character
        )""",
    regex.VERBOSE | regex.V1,
)


def split_words(text: str) -> list[Span]:
    """Where each word of a text starts and ends. Scripts without spaces split into characters.

    >>> text = "I don't mind, by 17:15."
    >>> [text[start:end] for start, end in split_words(text)]
    ['I', 'do', "n't", 'mind', ',', 'by', '17:15', '.']
    """
    return [match.span(1) for match in _WORD.finditer(text)]


def normalise(word: str) -> str:
    """A word as a tokenizer is given it."""
    return unicodedata.normalize("NFKC", word).replace("\u2019", "'")
