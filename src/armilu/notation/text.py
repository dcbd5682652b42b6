"""Split text into words. Every model sees text this way, in training and in parsing.

Typed text (`I'd`, `17:15,`) and pre-tokenised text (`I 'd`, `17:15 ,`) give the same words.
"""

import unicodedata

import regex

from armilu.notation.frame import Span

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
_ADDRESS = regex.compile(
    r"(?a)(?<![\w.+%-])\w[\w.+%'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})++|\b(?i:https?://|www\.)[!#-;=?-~]*[\w/]"
)


def split_words(text: str, whole_addresses: bool = False) -> list[Span]:
    """Return the start and end of each word of a text. In scripts without spaces, each character is a word.

    With `whole_addresses`, an email or web address is one word.

    >>> text = "I don't mind, by 17:15."
    >>> [text[start:end] for start, end in split_words(text)]
    ['I', 'do', "n't", 'mind', ',', 'by', '17:15', '.']
    """
    words, end = [], 0
    for address in find_addresses(text) if whole_addresses else ():
        words += [*(match.span(1) for match in _WORD.finditer(text, end, address[0])), address]
        end = address[1]
    return words + [match.span(1) for match in _WORD.finditer(text, end)]


def find_addresses(text: str) -> list[Span]:
    """Return the start and end of each email or web address in a text."""
    return [address.span() for address in _ADDRESS.finditer(text)]


def name_as_words(name: str) -> str:
    """Spell the name of an intent, a slot or a file as words in lower case.

    >>> name_as_words("faq/OpeningHours_v2")
    'faq opening hours v2'
    """
    return " ".join(
        regex.findall(r"[\p{L}\p{N}?][\p{L}\p{M}\p{N}]*", regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", name))
    ).lower()


def symbol_name(word: str) -> str:
    """Return the Unicode name of an emoji or a like symbol, in lower case. Any other word is returned as it is.

    >>> symbol_name("\U0001f355"), symbol_name("$")
    ('slice of pizza', '$')
    """
    names = [unicodedata.name(symbol, "") for symbol in word if unicodedata.category(symbol) == "So"]
    return " ".join(names).lower() or word


def normalise(word: str) -> str:
    """Prepare a word for the tokenizer, by applying NFKC and straightening apostrophes."""
    return unicodedata.normalize("NFKC", word).replace("\u2019", "'")
