import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st

from armilu import DataError, Frame, GraphError, Meaning, Slot, Words, dumps, loads, locate

TABLE = [
    '(h / Hotel-Inform :Price (p / Price :op1 "cheap") :Parking "yes")',
    '(a / and :op1 (h / Hotel-Inform :Internet "yes") :op2 (h2 / Hotel-Request :Addr "?"))',
    "(g / general-thank)",
    "(a / and)",
    '(a / and :op1 (h / Hotel-Inform :Area (a2 / Area :op1 "centre")) :op2 (r / Restaurant-Inform :Area a2))',
    '(t / Train-Inform :Day (d / Day :op1 "same" :op2 "day" :ref (d2 / Day :op1 "tuesday")))',
    '(g / GET_DIRECTIONS :DESTINATION (g2 / GET_EVENT :NAME_EVENT (n / NAME_EVENT :op1 "Eagles")))',
    '(h / Hotel-Inform :Name (n / Name :op1 "Ashley") :none "none")',
]
AWKWARD = ["17:15", "~5", "a/b", "cafe (old)", 'the "eagle"', "#2", "?", "007", "end\\", "a\x85b", "h", "", "%41", "%"]
AWKWARD += ["op1", "ref", "part-of", "and", "instance", "dialogue", "book day", "a+b", "東京", "two\nlines", "\ud800"]

texts = st.text(max_size=6) | st.sampled_from(AWKWARD)
plain_words = st.builds(Words, texts, st.lists(texts, min_size=1, max_size=12).map(tuple))
words = st.builds(Words, texts, st.tuples(texts), st.none() | texts | plain_words) | plain_words


def frames_of(values):
    return st.builds(Frame, texts, st.lists(st.builds(Slot, texts, values), max_size=3).map(tuple))


values = st.recursive(texts | words | st.shared(words, key="node"), frames_of, max_leaves=4)
meanings = st.builds(Meaning, st.lists(frames_of(values), max_size=3).map(tuple))


@pytest.mark.parametrize("graph", TABLE)
def test_each_row_of_the_notation_is_written_as_it_was_read(graph):
    assert dumps(loads(graph)) == graph


@given(meanings, st.sampled_from([None, 2]))
def test_writing_and_reading_are_inverse(meaning, indent):
    graph = dumps(meaning, indent)
    assert loads(graph) == meaning
    assert dumps(loads(graph), indent) == graph
    assert penman.format(penman.parse(graph), indent=indent) == graph


@pytest.mark.parametrize("text", AWKWARD)
def test_any_label_or_value_survives(text):
    meaning = Meaning((Frame(text, (Slot(text, text), Slot(text, Words(text, (text,))))),))
    assert loads(dumps(meaning)) == meaning
    graph = penman.decode(dumps(meaning))
    assert (len(graph.instances()), len(graph.attributes())) == (2, 2)
    assert [edge.source for edge in graph.edges()] == [graph.top]


def test_a_shared_variable_is_one_node():
    hotel, restaurant = loads(TABLE[4]).frames
    assert hotel.slots[0].value is restaurant.slots[0].value


@pytest.mark.parametrize(
    "graph",
    [
        "# ::snt a comment\n(x/and\r\n\t:op2(y/Restaurant-Inform :Area z)\n"
        ' :op1 (w / Hotel-Inform :Area (z / Area :op1"centre")))\n',
        '(a / and :op1 (h / Hotel-Inform :Area (z / Area :op1 "centre" :Area-of (r / Restaurant-Inform))) :op2 r)',
        '(a / and :op1 (h / Hotel-Inform :Area z) :op2 (r / Restaurant-Inform :Area (z / Area :op1 "c\\u0065ntre")))',
    ],
)
def test_any_names_layout_and_order_are_read(graph):
    assert dumps(loads(graph)) == TABLE[4]


def test_none_is_written_only_beside_other_slots():
    assert dumps(loads('(g / general-thank :none "none")')) == "(g / general-thank)"


@pytest.mark.parametrize(
    ("graph", "line", "column", "cause"),
    [
        ("", 1, 1, "no graph"),
        ("hello", 1, 1, "opens with a bracket"),
        ("(h / Hotel", 1, 11, "never closed"),
        ("(h / Hotel))", 1, 12, "closes nothing"),
        ("(h / Hotel) more", 1, 13, "follows the graph"),
        ("(h / Hotel)\n(t / Taxi)", 2, 1, "follows the graph"),
        ("(h)", 1, 1, "variable and a concept"),
        ("(h / Hotel :Area)", 1, 12, "role needs"),
        ('(h / Hotel "north")', 1, 12, "needs a role"),
        ('(h / Hotel\n  :Area "north)', 2, 3, "role needs"),
        ("(h / Hotel\n  :Area north)", 2, 3, "not defined"),
        ("(a / and :op1 (h / Hotel) :op2 (h / Taxi))", 1, 27, "defined twice"),
        ("(a / and :op1 (h / Hotel) :op3 (t / Taxi))", 1, 27, "expected :op2"),
        ('(a / and :op1 "x")', 1, 10, "expected an intent"),
        ("(h / Hotel :Near h)", 1, 12, "used twice"),
        ('(h / Hotel :op1 "x")', 1, 12, "belongs to words"),
        ('(h / Hotel :Area (a / Area :op1 "x" :ref a))', 1, 37, "refers to itself"),
        ('(h / Hotel :Area (a / Area :op1 "x" :Size "y"))', 1, 37, "expected :op2"),
        ('(h / Hotel :part-of "x")', 1, 12, "%2Dof"),
        ("(h / Hotel :Near-of (t / Taxi))", 1, 12, "no slot leads"),
        ('(h / Hotel :Area "%FF")', 1, 12, "broken escape"),
    ],
)
def test_malformed_text_is_refused_with_its_place(graph, line, column, cause):
    with pytest.raises(GraphError, match=cause) as error:
        loads(graph)
    assert (error.value.line, error.value.column) == (line, column)


@given(st.sampled_from(TABLE), st.integers(0, 100), st.integers(0, 8), st.text('()/:"~# \\%-ofah21', max_size=4))
def test_a_damaged_graph_is_refused_or_read_for_good(graph, at, cut, inserted):
    try:
        meaning = loads(graph[:at] + inserted + graph[at + cut :])
    except GraphError as error:
        assert error.line == 1
    else:
        assert loads(dumps(meaning)) == meaning


def test_nesting_has_one_limit_both_ways():
    def nested(depth):
        return "".join(f"(v{n} / I :s " for n in range(depth)) + '"x"' + ")" * depth

    deepest = loads(nested(50))
    assert loads(dumps(deepest)) == deepest
    with pytest.raises(DataError, match="50 deep"):
        dumps(Meaning((Frame("I", (Slot("s", deepest.frames[0]),)),)))
    with pytest.raises(GraphError, match="50 deep"):
        loads(nested(20_000))


def test_offsets_play_no_part_in_equality():
    bare = loads('(h / Hotel :Name (n / Name :op1 "king" :op2 "\'s") :Area (a / Area :op1 "west"))')
    found = locate(bare, "westward of King's, in the West")
    assert found == bare
    assert [act[-2:] for act in found.acts()] == [(12, 18), (27, 31)]
