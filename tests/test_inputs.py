import pytest
import tokenizers

from armilu.models.config import ModelConfig
from armilu.models.inputs import SYSTEM, USER, InputEncoder
from armilu.models.tokenizer import Tokenizer
from armilu.notation.text import normalise, split_words


def words(text):
    return [normalise(text[start:end]) for start, end in split_words(text)]


@pytest.fixture
def encoder(bases):
    def make(max_length=100, base="bert", lowercase=False):
        tokenizer = tokenizers.Tokenizer.from_file(str(bases / base / "tokenizer.json"))
        tokenizer.add_tokens([USER, SYSTEM])
        return InputEncoder(
            Tokenizer(tokenizer), ModelConfig(context_turns=2, max_length=max_length, lowercase=lowercase)
        )

    return make


def shown(encoder, source):
    return " ".join(map(encoder.tokenizer.id_to_token, source.ids))


@pytest.mark.parametrize(
    ("typed", "tokenised"),
    [
        ("I'd like King\u2019s College, by 17:15.", "I 'd like King 's College , by 17:15 ."),
        ("I don't, can't, won't and cannot", "I do n't , ca n't , wo n't and can not"),
        ("a mid-range (4-star) one for £12.50!", "a mid - range ( 4-star ) one for £ 12.50 !"),
        ("cafe\u0301 \u200b 東京\tto\u00a0go", "café 東 京 to go"),
    ],
)
def test_typed_and_tokenised_text_give_the_same_words(typed, tokenised):
    assert words(typed) == words(tokenised)


def test_the_turn_follows_its_two_latest_turns(encoder):
    (source,) = (bert := encoder()).encode("cheap hotel", ["west", "north", "monday ?"])
    assert shown(bert, source) == "[CLS] [USER] north [SYSTEM] monday ? [USER] cheap hotel [SEP]"
    assert (source.word_positions(), source.cls_position) == ([7, 8], 0)


def test_hidden_case_gives_the_form_that_the_tokenizer_knows(encoder):
    bert = encoder(lowercase=True)
    assert {shown(bert, bert.encode(text)[0]) for text in ("THANK YOU", "thank you")} == {
        "[CLS] [USER] Thank you [SEP]"
    }


def test_the_oldest_context_is_dropped_first(encoder):
    (source,) = (bert := encoder(max_length=8)).encode("cheap hotel", ["north", "Is monday good ?"])
    assert shown(bert, source) == "[CLS] [SYSTEM] good ? [USER] cheap hotel [SEP]"


def test_a_long_turn_is_split_after_sentences_and_loses_nothing(encoder):
    text = "I need a hotel . " * 10 + "north " * 30
    parts = encoder(max_length=16).encode(text)
    assert max(len(part.ids) for part in parts) == 16
    assert [span for part in parts for span in part.turn.spans] == split_words(text)
    assert text[: parts[0].turn.spans[-1][1]] == "I need a hotel . I need a hotel ."


@pytest.mark.parametrize("base", ["bert", "mt5"])
def test_users_text_is_never_a_special_token(encoder, base):
    special = {"[CLS]", "[SEP]", "[MASK]", "[PAD]", "[USER]", "[SYSTEM]", "</s>", "<pad>", "<extra_id_0>"}
    (source,) = (made := encoder(base=base)).encode(" ".join(sorted(special)))
    tokens = shown(made, source).split()
    assert special & set(tokens) and not special & set(tokens[source.turn_start + 1 : -1])
