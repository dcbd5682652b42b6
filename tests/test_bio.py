import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_penman import TABLE, texts

from armilu import Act, Bio, DataError, Meaning, dumps, from_bio, loads, to_bio

TEXT = "is the  west lodge,\nin the 東京 west ?"
EDGES = [n for n, character in enumerate(TEXT) if not character.isspace()]
labels = st.sampled_from(["Hotel", "check-in"]) | texts


@st.composite
def acts(draw):
    intent, slot = draw(labels), draw(labels)
    start, last = sorted(draw(st.tuples(st.sampled_from(EDGES), st.sampled_from(EDGES))))
    span = Act(intent, slot, TEXT[start : last + 1], None, start, last + 1)
    return draw(st.sampled_from([Act(intent), Act(intent, slot, draw(texts)), span]))


@given(st.lists(acts(), max_size=6))
def test_tagging_and_reading_are_inverse(found):
    meaning = Meaning.from_acts(found)
    again = from_bio(to_bio(meaning, TEXT), TEXT)
    assert again == meaning
    assert again.acts(TEXT) == meaning.acts(TEXT)


def test_one_word_takes_two_tags():
    bio = to_bio(loads(TABLE[4]), "a hotel and a restaurant in the centre")
    assert bio.tags[-1] == ["B-Hotel-Inform+Area", "B-Restaurant-Inform+Area"]
    assert dumps(from_bio(bio)) == TABLE[4]


def test_neighbouring_values_stay_apart():
    graph = '(r / Restaurant :Food (f / Food :op1 "thai") :Food (f2 / Food :op1 "indian"))'
    assert dumps(from_bio(to_bio(loads(graph), "thai indian"))) == graph


def test_overlapping_values_of_one_slot_take_layers():
    meaning = Meaning.from_acts([Act("I", "s", "a b", None, 0, 3), Act("I", "s", "b c", None, 2, 5)])
    assert to_bio(meaning, "a b c").tags == [["B-I+s"], ["I-I+s", "B-I+s#2"], ["I-I+s#2"]]


def test_an_inside_tag_opens_a_value():
    assert from_bio(Bio(["a", "b"], [["I-I+s"], ["I-I+s"]], [])).acts() == [Act("I", "s", "a b", "a b", 0, 3)]


@pytest.mark.parametrize(("graph", "cause"), [(TABLE[6], "inside slot DESTINATION"), (TABLE[0], "not in the text")])
def test_what_bio_cannot_hold_is_refused(graph, cause):
    with pytest.raises(DataError, match=cause):
        to_bio(loads(graph), "Eagles")


@pytest.mark.parametrize("bio", [Bio(["a"], [], []), Bio(["a"], [["O"]], []), Bio(["a"], [[]], ["I+s"])])
def test_malformed_tags_are_refused(bio):
    with pytest.raises(DataError):
        from_bio(bio)
