"""The files of other tools for building assistants, and the schema that they fill."""

import json
import shutil

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from test_readers import DIALOGFLOW, FILES, LUIS, RASA_JSON, SNIPS, corpus_of, write

import armilu
from armilu import DataError
from armilu.data.dataset import open_dataset
from armilu.data.reading import read_corpus
from armilu.data.source import find_source, find_sources
from armilu.values.schema import Schema, SlotSchema

PROJECT = {"config.yml": "language: de\npipeline: []\n", "domain.yml": "intents: [greet]\n"}


def nlu(**intents):
    items = (
        f"- intent: {name}\n  examples: |\n" + "".join(f"    - {e}\n" for e in all) for name, all in intents.items()
    )
    return "nlu:\n" + "".join(items)


def read(corpus):
    return {turn.text: [act[:4] for act in turn.meaning.acts(turn.text)] for turn in corpus.turns}


def kinds(corpus):
    return {(warning.kind, warning.detail) for warning in corpus.warnings}


def test_rasas_markdown_with_a_lookup_file(tmp_path):
    markdown = (
        "<!-- old\n- not an example -->\n## intent:fly\n* to [NYC](city) <!-- big -->\n+ hello\nstray\n"
        "## synonym:New York\n- NYC\n## regex:code\n- \\d{4}\n## lookup:city\n- Rome\ndata/lists/cities.txt\n"
        "## lookup:secret\n../../secret.txt\n"
    )
    files = {"data/nlu.md": markdown, "data/lists/cities.txt": "Oslo\r\nBern\n", "data/stories.md": "## hi\n* greet"}
    write(tmp_path, {"secret.txt": "no"})
    corpus = corpus_of(tmp_path / "bot", PROJECT | files | {"README.md": "```\n## intent:x\n- y\n```"})
    assert read(corpus) == {"to NYC": [("fly", "city", "NYC", "New York")], "hello": [("fly", None, None, None)]}
    slots = {"code": SlotSchema(patterns=["\\d{4}"]), "city": SlotSchema(values=["Rome", "Oslo", "Bern"])}
    assert corpus.schema == Schema("de", {}, slots, {"New York": ["NYC"]})
    assert {detail for _, detail in kinds(corpus)} == {"nlu.md, line 6", "secret"}
    assert "Not read as rasa: domain.yml, data/stories.md." in corpus.notes


def test_rasas_json(tmp_path):
    corpus = corpus_of(tmp_path, {"a.json": json.dumps(RASA_JSON)})
    assert read(corpus) == {"to Big Apple": [("fly", "city.to", "Big Apple", "New York")]}
    city = SlotSchema(values=["Rome"], synonyms={"New York": ["Big Apple"]}, patterns=["[A-Z]{3}"])
    assert corpus.schema == Schema(slots={"city": city}, synonyms={"Oslo": ["Christiania"]})
    assert kinds(corpus) == {("example without an intent, left out", "a.json, example 2")}


@pytest.mark.parametrize(
    "other",
    [
        {"results/intent_errors.json": '[{"text": "hi", "intent": "bye"}]'},
        {"README.md": "## intent: greet\n- replies", "docs/notes.md": "## intent:a\n- b\n## More"},
        {"actions/prices.csv": "text,acts\na,b"},
        {"config.yml": "nlu:\n  threshold: 0.4\n"},
        {"endpoints.yml": 'nlu:  # The server.\n  url: "http://localhost"\n'},
        {"venv/pyvenv.cfg": "", "venv/nlu.yml": nlu(other=["a"])},
    ],
)
def test_only_a_projects_training_data_is_read(tmp_path, other):
    assert list(read(corpus_of(tmp_path, PROJECT | {"data/nlu.yml": nlu(greet=["hi"])} | other))) == ["hi"]


def test_copies_in_a_project_count_once_and_a_corpus_keeps_every_row(tmp_path):
    files = {"split/training_data.yml": nlu(greet=["hi", "hi", "yo"]), "split/test_data.yml": nlu(greet=["yo"])}
    project = corpus_of(tmp_path / "project", PROJECT | files | {"data/nlu.yml": nlu(greet=["hi", "hi", "yo", "hey"])})
    texts = {split: sorted(turn.text for turn in turns) for split, turns in project.splits.items()}
    assert texts == {"train": ["hey", "hi", "hi"], "test": ["yo"]}
    parts = read_corpus(*find_sources([tmp_path / "project/data", tmp_path / "project/split"]))
    assert parts.sizes == project.sizes
    corpus = corpus_of(tmp_path / "corpus", files)
    assert (corpus.sizes, corpus.notes[-1].endswith("same context: 1.")) == ({"train": 3, "test": 1}, True)


def test_a_synonym_holds_for_a_listed_value_but_a_marks_other_number_does_not_spread(tmp_path):
    examples = nlu(fly=["to [NYC](city) at [7](time)", 'by [7]{"entity": "time", "value": "19:00"}'])
    lists = "- synonym: New York\n  examples: [NYC]\n- lookup: City\n  examples: [NYC, Oslo]\n"
    corpus = corpus_of(tmp_path, {"a.yml": examples + lists})
    assert [act[3] for acts in read(corpus).values() for act in acts] == ["New York", "7", "19:00"]
    assert corpus.schema.listed("city.to", "oslo") == "Oslo"


@pytest.mark.parametrize("name", ["book_test_drive.yml", "test-drive/nlu.yml", "car_tests.yml", "development.yml"])
def test_a_file_that_is_named_after_its_intent_is_no_test_split(tmp_path, name):
    assert corpus_of(tmp_path, {name: nlu(book_test_drive=["try it"]), "a.yml": nlu(greet=["hi"])}).sizes == {
        "train": 2
    }


def test_an_intent_that_only_the_test_split_has_is_reported(tmp_path):
    corpus = corpus_of(tmp_path, {"test.yml": nlu(book_test_drive=["try it"]), "a.yml": nlu(greet=["hi"])})
    assert kinds(corpus) == {("intent is in test but not in train", "book_test_drive")}
    assert any("'book_test_drive'" in note for note in corpus.notes)


def test_one_text_with_two_intents_is_reported(tmp_path):
    (warning,) = corpus_of(tmp_path, {"a.yml": nlu(greet=["Ciao"], bye=["ciao"])}).warnings
    assert json.loads(warning.detail) == {"text": "ciao", "intents": [["greet"], ["bye"]]}


@pytest.mark.parametrize(
    ("example", "text", "acts"),
    [
        ('my [gift]("card") one', "my gift one", [("c++", "card", "gift", "gift")]),
        ("some[ tin ](metal)now", "some tin now", [("c++", "metal", "tin", "tin")]),
        ("a[1] (see log)", "a[1] (see log)", [("c++", None, None, None)]),
        ("synonym: of big", "synonym: of big", [("c++", None, None, None)]),
    ],
)
def test_a_rasa_example_reads_as_its_author_meant(tmp_path, example, text, acts):
    corpus = corpus_of(tmp_path, {"a.yml": nlu(**{"c++": [example]})})
    assert read(corpus) == {text: acts}
    assert bool(corpus.warnings) == ("[" in text)


def test_a_dialogflow_agent(tmp_path):
    corpus = corpus_of(tmp_path, DIALOGFLOW)
    assert read(corpus) == {
        "blah": [],
        "a cuppa at noon": [("order.test", "drink", "cuppa", "tea"), ("order.test", "when", "noon", "noon")],
    }
    assert {name: (slot.type, slot.synonyms, slot.patterns) for name, slot in corpus.schema.slots.items()} == {
        "drink": ("", {"tea": ["cuppa"]}, []),
        "when": ("time", {}, []),
        "where": ("sys.geo-city", {}, []),
        "code": ("", {}, ["\\d+"]),
    }
    assert (corpus.schema.locale, list(corpus.splits)) == ("en", ["train"])
    assert kinds(corpus) == {("training phrase that is a template or is empty, left out", "a @beverage:drink")}


def test_a_luis_app(tmp_path):
    corpus = corpus_of(tmp_path, {"app.json": json.dumps(LUIS)})
    assert read(corpus) == {
        "an iced mocha to Rome": [
            ("Order", "drink", "iced mocha", "iced mocha"),
            ("Order", "place.to", "to Rome", "to Rome"),
            ("Order", "place.to.city", "Rome", "Rome"),
        ],
        "a joe": [("Order", "drink", "joe", "coffee")],
        "sing": [],
    }
    slots = corpus.schema.slots
    assert (corpus.schema.locale, slots["datetimeV2"].type, slots["code"].patterns) == ("en-us", "datetime", ["\\d+"])
    assert {detail for _, detail in kinds(corpus)} == {"verbs", "code", "datetimeV2"}


def test_a_snips_dataset_and_a_file_of_its_benchmark(tmp_path):
    corpus = corpus_of(tmp_path / "a", {"a.json": json.dumps(SNIPS)})
    assert read(corpus) == {"a cuppa now": [("order", "drink", "cuppa", "tea"), ("order", "when", "now", "now")]}
    assert (corpus.schema.locale, corpus.schema.slots["when"].type) == ("en", "datetime")
    benchmark = {"Play": [{"data": [{"text": "play "}, {"text": "Blue", "entity": "album"}]}]}
    assert read(corpus_of(tmp_path / "b", {"a.json": json.dumps(benchmark)})) == {
        "play Blue": [("Play", "album", "Blue", "Blue")]
    }


@pytest.mark.parametrize("top", [".", "test-bot"])
@pytest.mark.parametrize("layout", FILES)
def test_an_archive_reads_as_its_folder_does(tmp_path, layout, top):
    folder = corpus_of(tmp_path / "bot" / top, FILES[layout])
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "bot", top)
    packed = read_corpus(find_source(archive))
    assert (packed.splits, packed.schema, packed.warnings) == (folder.splits, folder.schema, folder.warnings)


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path):
    archive = shutil.make_archive(tmp_path / "all", "zip", write(tmp_path / "a", FILES["table"]))
    content = bytearray((tmp_path / "all.zip").read_bytes())
    size = content.rindex(b"PK\1\2") + 24
    content[size : size + 4] = (2**31).to_bytes(4, "little")
    (tmp_path / "all.zip").write_bytes(content)
    with pytest.raises(DataError, match=r"all\.zip: unpacked, it takes 2,147,483,648 bytes; the limit is"):
        find_source(archive)


def test_a_real_apps_lists_find_the_values_that_its_real_agent_has_labelled(corpora, tmp_path):
    agent = read(read_corpus(find_source(corpora / "barista/dialogflow_432.zip")))
    orders = {text: [act[:3] for act in acts] for text, acts in agent.items() if acts[0][0] == "orderDrink"}
    app = json.loads((corpora / "barista/luis.json").read_text())
    app["utterances"] = [{"text": text, "intent": "orderDrink"} for text in orders]
    found = read(corpus_of(tmp_path, {"app.json": json.dumps(app)}))
    assert len(orders) >= 432
    assert sum([act[:3] for act in found[text]] == acts for text, acts in orders.items()) > 0.95 * len(orders)


def test_sources_in_two_languages_have_no_locale(tmp_path):
    write(tmp_path, {"a.json": json.dumps(SNIPS), "b.json": json.dumps(SNIPS | {"language": "fr"})})
    assert corpus_of(tmp_path, {}).schema.locale == ""


@pytest.mark.slow
def test_the_manuals_schema_travels_to_the_parser(examples, tiny_starter, tmp_path):
    schema = (ROOT / "docs/assistants.md").read_text().split("```yaml")[1].split("```")[0]
    write(tmp_path, {"schema.yml": schema.replace("[lasagna]", "[lasagna]\n      margherita: [Pizza]")})
    dataset = armilu.build(examples, out="data")
    assert open_dataset(dataset).schema.slots["day"] == SlotSchema("The day of the visit", "date")
    parser = armilu.load(armilu.export(armilu.train(dataset, "model"), "export"))
    assert parser.config.schema == open_dataset(dataset).schema
    assert parser.parse("Order a pizza").acts[0][1:4] == ("dish", "pizza", "margherita")
    assert (parser.config.schema.synonym("dish", "LASAGNA"), parser.config.schema.synonym("to", "nyc")) == (
        "lasagne",
        "New York",
    )
    write(tmp_path, {"schema.yml": schema})
    with pytest.raises(DataError, match="another run"):
        armilu.train(examples, "model")


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("slots:\n  day:\n    typ: date", "schema.yml: slots: day: there is no key 'typ'"),
        ("slots:\n  day:\n    type: dat", "slots: day: the type must be one of"),
        ("slots:\n  day: a\n  day: b", "schema.yml, line 3: not YAML .the key 'day' stands twice"),
        ("locale: en\nsynonyms: [a]", "synonyms: expected keys"),
    ],
)
def test_a_wrong_schema_is_named(tmp_path, schema, message):
    with pytest.raises(DataError, match=message):
        corpus_of(tmp_path, FILES["table"] | {"schema.yml": schema})


def test_another_tools_schema_file_is_only_named(tmp_path):
    corpus = corpus_of(tmp_path, FILES["table"] | {"schema.yml": "version: 2\nmodels: []"})
    assert (corpus.schema, corpus.notes[0].startswith("Not read: schema.yml")) == (Schema(), True)


WORDS = st.text("ab", min_size=1, max_size=2)
LISTS = st.lists(WORDS, unique=True, max_size=3)
SYNONYMS = st.dictionaries(WORDS, LISTS, max_size=2)
SLOTS = st.builds(SlotSchema, st.just("") | WORDS, st.sampled_from(["", "date"]), LISTS, SYNONYMS, LISTS)


@given(st.builds(Schema, WORDS, st.dictionaries(WORDS, st.just("") | WORDS), st.dictionaries(WORDS, SLOTS), SYNONYMS))
def test_storing_a_schema_and_reading_it_are_inverse(schema):
    assert Schema.from_dict(json.loads(json.dumps(schema.to_dict()))) == schema == Schema.merged([schema, schema])
