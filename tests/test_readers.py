"""Each layout, on small made-up files."""

import json
import zipfile

import pytest

from armilu import Act, DataError, dumps, loads
from armilu.data.reading import read_corpus
from armilu.data.source import find_source


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


SGD = {
    "dialogue_id": "1_00000",
    "turns": [
        {"speaker": "SYSTEM", "utterance": "Hello.", "frames": []},
        {
            "speaker": "USER",
            "utterance": "To NYC, for one. How much?",
            "frames": [
                {
                    "service": "Buses_1",
                    "slots": [{"slot": "to", "start": 3, "exclusive_end": 6}],
                    "actions": [
                        {"act": "INFORM", "slot": "to", "values": ["NYC"], "canonical_values": ["New York"]},
                        {"act": "INFORM", "slot": "seats", "values": ["1"], "canonical_values": ["1"]},
                        {"act": "REQUEST", "slot": "fare", "values": [], "canonical_values": []},
                        {"act": "AFFIRM", "slot": "", "values": [], "canonical_values": []},
                    ],
                }
            ],
        },
    ],
}
UNIFIED_ACTS = {
    "categorical": [{"intent": "inform", "domain": "酒店", "slot": "wifi", "value": "yes"}],
    "non-categorical": [{"intent": "inform", "domain": "酒店", "slot": "地区", "value": "北京", "start": 3, "end": 5}],
    "binary": [{"intent": "thank", "domain": "", "slot": ""}],
}
UNIFIED = {
    "data_split": "test",
    "dialogue_id": "d",
    "turns": [{"speaker": "user", "utterance": "我想住北京", "dialogue_acts": UNIFIED_ACTS}],
}
MASSIVE = {
    "id": "7",
    "locale": "ja-JP",
    "partition": "dev",
    "intent": "alarm_set",
    "utt": "五時ではなく五時に起こして",
    "annot_utt": "五時ではなく [time : 五時] に起こして",
}
RASA = """version: "3.1"
nlu:
- intent: no
  examples: |
    - no way
- intent: fly
  examples: |
    - to [NYC]{"entity": "city", "role": "to"} on [Monday](day:mon)
- intent: eat
  examples:
  - text: |
      some [soup](dish)
- intent: eat+fly
  examples: |
    - on [Friday](day) with [rice](dish)
- synonym: New York
  examples: |
    - nyc
- regex: zip
  examples: |
    - \\d{5}
"""
RASA_JSON = {
    "rasa_nlu_data": {
        "common_examples": [
            {
                "text": "to Big Apple",
                "intent": "fly",
                "entities": [{"start": 3, "end": 12, "entity": "city", "role": "to", "value": "New York"}],
            },
            {"text": "unlabelled"},
        ],
        "entity_synonyms": [{"value": "Oslo", "synonyms": ["Christiania"]}],
        "regex_features": [{"name": "city", "pattern": "[A-Z]{3}"}],
        "lookup_tables": [{"name": "city", "elements": ["Rome"]}],
    }
}
CUPPA = [
    {"text": "a ", "meta": "@sys.ignore"},
    {"text": "cuppa", "alias": "drink", "meta": "@beverage"},
    {"text": " at"},
    {"text": " noon", "alias": "when", "meta": "@sys.time"},
]
AGENT = {
    "agent": {"language": "en"},
    "intents/order.test": {
        "name": "order.test",
        "responses": [{"parameters": [{"name": "where", "dataType": "@sys.geo-city"}]}],
    },
    "intents/order.test_usersays_en": [{"data": CUPPA}, {"data": [{"text": "a @beverage:drink"}], "isTemplate": True}],
    "intents/Fallback": {"name": "Fallback", "fallbackIntent": True},
    "intents/Fallback_usersays_en": [{"data": [{"text": "blah"}]}],
    "entities/beverage": {"name": "beverage"},
    "entities/beverage_entries_en": [{"value": "tea", "synonyms": ["tea", "cuppa"]}],
    "entities/code": {"name": "code", "isRegexp": True},
    "entities/code_entries_en": [{"value": "\\d+", "synonyms": ["\\d+"]}],
}
DIALOGFLOW = {f"{name}.json": json.dumps(content, indent=1) for name, content in AGENT.items()}
TO_ROME = {"entity": "place", "role": "to", "startPos": 14, "endPos": 20}
DRINKS = [{"canonicalForm": name, "list": []} for name in ("mocha", "iced mocha")]
LUIS = {
    "luis_schema_version": "7.0.0",
    "culture": "en-us",
    "closedLists": [{"name": "drink", "subLists": [*DRINKS, {"canonicalForm": "coffee", "list": ["joe"]}]}],
    "prebuiltEntities": [{"name": "datetimeV2"}],
    "regex_entities": [{"name": "code", "regexPattern": "\\d+"}],
    "phraselists": [{"name": "verbs", "words": "get,have"}],
    "utterances": [
        {
            "text": "an iced mocha to Rome",
            "intent": "Order",
            "entities": [TO_ROME | {"children": [{"entity": "city", "startPos": 17, "endPos": 20}]}],
        },
        {"text": "a joe", "intent": "Order", "entities": []},
        {"text": "sing", "intent": "None", "entities": []},
    ],
}
CHUNKS = [
    {"text": "a "},
    {"text": "cuppa ", "slot_name": "drink", "entity": "beverage"},
    {"text": "now", "slot_name": "when", "entity": "snips/datetime"},
]
SNIPS = {
    "entities": {"beverage": {"data": [{"value": "tea", "synonyms": ["cuppa"]}], "use_synonyms": True}},
    "intents": {"order": {"utterances": [{"data": CHUNKS}]}},
    "language": "en",
}
WOZ_TURNS = [{"speaker": "USER", "turn_id": "0", "utterance": "Thai food, thanks", "frames": []}]
WOZ_ACTS = {
    "dialog_act": {"Restaurant-Inform": [["food", "thai"], ["area", "dontcare"]], "general-thank": [["none", "none"]]},
    "span_info": [["Restaurant-Inform", "food", "thai", 0, 4]],
}
FILES = {
    "dialogflow": DIALOGFLOW,
    "luis": {"a.json": json.dumps(LUIS, indent=1)},
    "snips": {"a.json": json.dumps(SNIPS, indent=1)},
    "multiwoz22": {
        "dialog_acts.json": json.dumps({"MUL1.json": {"0": WOZ_ACTS}}),
        "dev/dialogues_001.json": json.dumps([{"dialogue_id": "MUL1.json", "turns": WOZ_TURNS}]),
    },
    "seq": {"seq.in": "play  blue sky \n", "seq.out": "O B-song I-song \n", "label": "Play\n"},
    "tokens": {"a.txt": "play O\nblue B-song\nPlay\n\nrain O\nin O\nrome B-city\nWeather\n"},
    "top": {"a.tsv": "show me what's near me\tshow me what 's near me\t[IN:GET show me what 's near [SL:WHO me ] ]\n"},
    "massive": {"a.jsonl": lines(MASSIVE)},
    "sgd": {"a.json": json.dumps([SGD], indent=1)},
    "unified": {"a.json": json.dumps([UNIFIED], indent=1)},
    "rasa": {"nlu.yml": RASA},
    "table": {"a.csv": 'text,acts\n"Two, please",book(people=two)\n'},
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def corpus_of(folder, files, layout=None):
    return read_corpus(find_source(write(folder, files), layout))


def turns_of(folder, files):
    return corpus_of(folder, files).turns


def acts_of(folder, files):
    return [turn.meaning.acts(turn.text) for turn in turns_of(folder, files)]


@pytest.mark.parametrize("layout", FILES)
def test_each_layout_is_recognised_and_survives_a_build(cli, tmp_path, layout):
    from armilu.data.dataset import open_dataset

    source = find_source(write(tmp_path / "source", FILES[layout]))
    assert source.format == find_source(source.files[0]).format == layout
    assert cli("build", "--source", source.path, "--out", tmp_path / "out").status == 0
    for split, turns in read_corpus(source).splits.items():
        for turn, stored in zip(turns, open_dataset(tmp_path / "out").turns(split), strict=True):
            assert loads(dumps(turn.meaning)) == turn.meaning == stored.meaning
            assert stored.meaning.acts(stored.text) == turn.meaning.acts(turn.text)


@pytest.mark.parametrize("layout", FILES)
@pytest.mark.parametrize(
    "save",
    [lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: f"\n{text}\n \n\n", str.rstrip],
    ids=["windows", "blank lines", "no last line end"],
)
def test_how_a_file_was_saved_changes_nothing(tmp_path, layout, save):
    saved = {name: save(text) for name, text in FILES[layout].items()}
    assert turns_of(tmp_path / "saved", saved) == turns_of(tmp_path / "clean", FILES[layout])


def test_tags_become_values(tmp_path):
    assert acts_of(tmp_path, FILES["seq"]) == [[Act("Play", "song", "blue sky", "blue sky", 5, 13)]]


def test_a_slot_goes_to_the_intent_that_takes_it_or_to_its_neighbours(tmp_path):
    single = "a B-city\nb B-time\nWeather\n\nc B-city\nd B-dish\nEat\n\ne B-city\nEat\n\n"
    mixed = "soup B-dish\nin O\noslo B-city\nand O\nthen O\nrome B-city\nnow B-time\nWeather#Eat#Greet\n\n"
    *_, placed, unsure = acts_of(tmp_path, {"a.txt": f"{single}{mixed}bern B-city\nWeather#Eat\n"})
    owners = [("Eat", "soup"), ("Eat", "oslo"), ("Weather", "rome"), ("Weather", "now"), ("Greet", None)]
    assert [(act.intent, act.value) for act in placed] == owners
    assert [(act.intent, act.value) for act in unsure] == [("Eat", "bern"), ("Weather", None)]


def test_a_tree_places_the_right_one_of_equal_words(tmp_path):
    mtop = "1\tIN:GET\t14:16:SL:WHO\tshow me, near me\tx\ten_XX\t[IN:GET [SL:WHO me ] ]\t{}\n"
    files = FILES["top"] | {"b.txt": mtop}
    assert [acts[0].start for acts in acts_of(tmp_path, files)] == [20, 14]


def test_nested_intents_are_counted_and_never_flattened(cli, bases, tmp_path):
    import datasets

    nested = "[IN:GO [SL:TO [IN:EVENT [SL:NAME Eagles ] ] ] ]"
    pairs = [("to the Eagles game", nested), ("go home", "[IN:GO [SL:TO home ] ]")]
    write(tmp_path, {"train.json": json.dumps([{"original_sentence": a, "mtop_parsing": b} for a, b in pairs])})
    assert "nested intents of 1 turns" in cli("build", "--source", tmp_path / "train.json", "--out", tmp_path / "d").err
    graphs, tagged = (datasets.load_dataset(str(tmp_path / "d"), name, split="train") for name in ("armilu", "bio"))
    assert graphs[0]["penman"] == '(g / GO :TO (e / EVENT :NAME (n / NAME :op1 "Eagles")))'
    assert [row["tags"] for row in tagged] == [None, [[], ["B-GO+TO"]]]
    options = ["--base", bases / "bert", "--data", tmp_path / "d", "--max-steps", 1, "--out", tmp_path / "model"]
    assert "Left out 1 turns" in cli("train", "--recipe", "tagger", *options).err


def test_a_language_without_spaces_keeps_its_offsets(tmp_path):
    assert acts_of(tmp_path / "a", FILES["massive"]) == [[Act("alarm_set", "time", "五時", "五時", 6, 8)]]
    assert acts_of(tmp_path / "b", FILES["unified"])[0][0] == Act("酒店-inform", "地区", "北京", "北京", 3, 5)
    assert acts_of(tmp_path / "c", {"a.csv": "text,acts\n我想住北京,stay(city=北京)"})[0][0][4:] == (3, 5)


def test_schema_guided_acts(tmp_path):
    (turn,) = turns_of(tmp_path, FILES["sgd"])
    assert (turn.dialogue_id, turn.number, turn.context) == ("1_00000", 1, ("Hello.",))
    assert turn.meaning.acts() == [
        Act("Buses_1-INFORM", "to", "NYC", "New York", 3, 6),
        Act("Buses_1-INFORM", "seats", "1", "1"),
        Act("Buses_1-AFFIRM"),
        Act("Buses_1-REQUEST", "fare", "?", "?"),
    ]


@pytest.mark.parametrize("source", [".", "dev", "dev/dialogues_001.json"])
def test_multiwoz_2_2_takes_its_acts_from_their_own_file(tmp_path, source):
    corpus = read_corpus(find_source(write(tmp_path, FILES["multiwoz22"]) / source))
    assert corpus.splits["validation"][0].meaning.acts() == [
        Act("Restaurant-Inform", "food", "Thai", "thai", 0, 4),
        Act("Restaurant-Inform", "area", "dontcare", "dontcare"),
        Act("general-thank"),
    ]
    assert "MultiWOZ 2.2" in corpus.credit


def test_convlabs_archive_stands_for_the_sample_beside_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data/dialogues.json", json.dumps([UNIFIED]))
    (turn,) = corpus_of(tmp_path, {"dummy_data.json": json.dumps([UNIFIED])}).splits["test"]
    assert [frame.intent for frame in turn.meaning.frames] == ["酒店-inform", "thank"]


def test_rasa_examples(tmp_path):
    examples, synonyms = RASA.split("- synonym")
    files = {"data/nlu.yml": examples, "data/more.yml": f"nlu:\n- synonym{synonyms}", "tests/test_stories.yml": "a: []"}
    assert [[act[:4] for act in acts] for acts in acts_of(tmp_path, files)] == [
        [("no", None, None, None)],
        [("fly", "city.to", "NYC", "New York"), ("fly", "day", "Monday", "mon")],
        [("eat", "dish", "soup", "soup")],
        [("fly", "day", "Friday", "Friday"), ("eat", "dish", "rice", "rice")],
    ]
    corpus = corpus_of(tmp_path, files)
    assert corpus.schema.slots["zip"].patterns == ["\\d{5}"]
    assert "Not read as rasa: tests/test_stories.yml." in corpus.notes


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (FILES["seq"] | {"seq.out": "O O\n"}, "seq.out, line 1: there are 3 tokens but 2 tags"),
        (FILES["seq"] | {"seq.out": "O X-a O"}, "seq.out, line 1: 'X-a' is not O"),
        (FILES["seq"] | {"label": "A\nB\n"}, "label, line 2: seq.in has nothing on this line"),
        (FILES["seq"] | {"label": "A#"}, "label, line 1: an intent has no name"),
        (FILES["seq"] | {"test/seq.out": "O"}, "seq.in: it is missing"),
        ({"nlu.yml": RASA.replace("- no way", "- intent: a\n      examples: |")}, "nlu.yml, line 6: this item is ind"),
        ({"nlu.md": "## intent:a\n- b\n## intnet:c\n- d"}, "nlu.md, line 3: a heading is"),
        ({"a.json": FILES["multiwoz22"]["dev/dialogues_001.json"]}, "MultiWOZ 2.2 keeps its acts in dialog_acts.json"),
        (DIALOGFLOW | {"intents/b_usersays_en.json": "[]"}, "b_usersays_en.json: b.json is missing"),
        ({"a.txt": "play O\nblue\nsky O\nPlay\n"}, "a.txt, line 2: expected a token"),
        ({"a.txt": "play O\nblue O\n"}, "a.txt, line 2: a turn needs"),
        ({"a.tsv": "a\ta\t[IN:A a ]\nb\tb\t[IN:B [SL:C b ]\n"}, "a.tsv, line 2: the bracket of B is never closed"),
        ({"a.tsv": "a\ta\t" + "[IN:A [SL:B " * 51}, "a.tsv, line 1: intents are nested more than 50"),
        ({"a.jsonl": lines(MASSIVE, MASSIVE | {"annot_utt": "[time : five"})}, "a.jsonl, line 2: the brackets"),
        ({"a.jsonl": lines(MASSIVE, MASSIVE | {"partition": "other"})}, "a.jsonl, line 2: the split must be"),
        ({"a.json": json.dumps([SGD, {"turns": []}], indent=1)}, r"line \d\d, item 2: there is no `dialogue_id`"),
        ({"a.json": json.dumps([SGD])[:-1]}, "a.json, line 1, item 1: the JSON list is never closed"),
        ({"nlu.yml": RASA.replace("- no way", "no way")}, "nlu.yml, line 5: an example is a dash"),
        ({"nlu.yml": RASA.replace("- intent: fly", "  intent: fly")}, "nlu.yml, line 3: a key stands twice"),
        ({"nlu.yml": "nlu:\n- intent: a\n examples: b"}, "nlu.yml, line 3: not YAML"),
        ({"a.csv": "text,acts\ncafé,a".encode("cp1252")}, "a.csv, line 2: not UTF-8"),
        ({"train.txt": FILES["tokens"]["a.txt"], "test.txt": "play\nPlay"}, "test.txt, line 1: expected a token"),
        (FILES["rasa"] | FILES["table"], r"table \(a.csv\) and rasa \(nlu.yml\); choose with --format"),
        ({"notes.txt": "hello"}, "no file in it has a known format"),
    ],
)
def test_a_fault_is_named_by_file_and_line(tmp_path, files, message):
    with pytest.raises(DataError, match=message):
        corpus_of(tmp_path, files)


def test_a_format_settles_a_doubt(tmp_path):
    assert len(corpus_of(tmp_path, FILES["rasa"] | FILES["table"], "rasa").turns) == 4


def test_a_bad_row_leaves_no_dataset(cli, tmp_path):
    write(tmp_path, {"a.csv": "text,acts\nhello,greet\nbye,leave(\n"})
    assert "a.csv, line 3" in cli("build", "--source", tmp_path / "a.csv", "--out", tmp_path / "out").refusal
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
