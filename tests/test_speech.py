"""From a recording to a graph. The speech is synthesised, and the tests that hear it use the real Whisper."""

import io
import json
import pickle
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise

import av
import datasets
import httpx
import numpy as np
import pyarrow as pa
import pytest
from conftest import optional_folder
from faster_whisper.feature_extractor import FeatureExtractor
from hypothesis import given
from hypothesis import strategies as st
from test_serving import serving

import armilu
from armilu.notation import Act, Meaning, Turn
from armilu.speech.audio import read_audio
from armilu.speech.loops import without_loop
from armilu.speech.prompt import prompt_sentences
from armilu.speech.sounds import SoundMatcher
from armilu.speech.whisper import Decoded, Whisper
from armilu.values.schema import Schema
from armilu.values.wording import Wording, learn_wording

HOTEL = "I need a cheap hotel with free parking"
HOTEL_ACTS = {("Price", "cheap"), ("Parking", "yes")}


def tone(seconds=1.0, rate=16_000):
    return (0.3 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def encoded(samples, format="wav", codec="pcm_s16le", rate=16_000, layout="mono"):
    """Gives the bytes of a file that holds samples which were taken at 16 kHz."""
    with av.open(file := io.BytesIO(), "w", format=format) as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples)


def slots(parse):
    return {(act.slot, act.canonical) for act in parse.acts}


@pytest.fixture(scope="module")
def whisper():
    """A folder with openai/whisper-base."""
    return optional_folder("ARMILU_TEST_WHISPER")


@pytest.fixture(scope="module")
def say(tmp_path_factory):
    if not shutil.which("espeak-ng"):
        pytest.skip("there is no espeak-ng on the PATH")
    folder = tmp_path_factory.mktemp("said")

    def recording(text):
        subprocess.run(
            ["espeak-ng", "-v", "en-us", "-s", "150", "-w", path := folder / f"{text}.wav", text], check=True
        )
        return path

    return recording


@pytest.fixture(scope="module")
def parser(whisper):
    return armilu.load(recogniser=whisper)


@pytest.fixture
def diner(whisper):
    """The starter, as if it had been trained on a closed domain."""
    parser = armilu.load(recogniser=whisper)
    chain = ["", "I", "want", "a", "restaurant", "with", "{Food}", "food", ""]
    pairs = {first: {second: 3} for first, second in pairwise(chain)}
    schema = Schema.from_dict({"slots": {"Food": {"values": ["Sichuan", "Eritrean", "Basque"]}}})
    parser.config = replace(parser.config, schema=schema, canonical={}, wording=Wording(pairs, 0.0))
    return parser


@pytest.mark.parametrize(
    "how",
    [
        ("wav", "pcm_u8", 8000, "mono"),
        ("wav", "pcm_s24le", 96_000, "stereo"),
        ("flac", "flac", 44_100, "stereo"),
        ("ogg", "libopus", 48_000, "mono"),
        ("mp3", "libmp3lame", 22_050, "stereo"),
        ("ipod", "aac", 44_100, "stereo"),
        ("webm", "libopus", 48_000, "stereo"),
    ],
)
def test_each_format_gives_the_same_sound_whatever_its_name(tmp_path, how):
    (path := tmp_path / "http: a recording.txt").write_bytes(encoded(tone(), *how))
    samples = read_audio(path, "")
    assert (len(samples), pitch(samples)) == (pytest.approx(16_000, rel=0.07), pytest.approx(440, abs=2))


@pytest.mark.parametrize(
    "samples",
    [
        tone(1, 44_100).tolist(),
        (tone(1, 44_100) * 32767).astype(np.int16),
        (tone(1, 44_100) * 127 + 128).astype(np.uint8),
        np.stack([tone(1, 44_100)] * 2),
        np.stack([tone(1, 44_100)] * 2, 1),
        np.stack([tone(1, 44_100), -tone(1, 44_100)]),
    ],
    ids=["list", "int16", "uint8", "channels first", "channels last", "inverted"],
)
def test_samples_may_have_any_type_and_layout(samples):
    heard = read_audio({"array": samples, "sampling_rate": 44_100}, "")
    assert (len(heard), pitch(heard)) == (16_000, 440)
    assert 0.1 < abs(heard).max() <= 1.01
    assert (read_audio((samples, 44_100), "") == heard).all()


@pytest.mark.parametrize(
    ("recording", "cause"),
    [
        (b"", "the file is empty"),
        (b"RIFF" + bytes(200), "damaged"),
        (b"just some text, and no sound", "not a WAV"),
        ("no-such.wav", "no-such.wav: No such file"),
        (tone(), "sampling_rate"),
        ({"array": [], "sampling_rate": 16_000}, "no sound"),
        ({"array": [0.0, float("nan")] * 800, "sampling_rate": 16_000}, "not numbers"),
        ({"array": tone(), "sampling_rate": 16}, "samples a second"),
        ([0.1, 0.2, 0.3], "sampling_rate"),
        (bytearray(b"no sound"), "not a WAV"),
        (None, "a recording is a path"),
    ],
    ids=range(11),
)
def test_a_bad_recording_is_refused_before_any_recogniser_loads(recording, cause):
    with pytest.raises(armilu.DataError, match=cause):
        armilu.load(recogniser="nobody/nothing").parse_audio(recording)


def test_a_recording_over_the_limit_is_refused():
    with pytest.raises(armilu.DataError, match="180 seconds"):
        read_audio(encoded(np.zeros(16_000 * 185, np.float32), "flac", "flac"), "long")


def test_a_playlist_does_not_open_the_files_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.wav").write_bytes(encoded(tone()))
    with pytest.raises(armilu.DataError, match="not a WAV"):
        read_audio(b"ffconcat version 1.0\nfile mine.wav\n", "upload")


def test_a_recogniser_that_is_not_whisper_is_named(cli, tmp_path, bases):
    (path := tmp_path / "tone.wav").write_bytes(encoded(tone()))
    assert "is not a Whisper model" in cli("parse", "--audio", path, "--recogniser", bases / "bert").refusal
    assert "nobody/nothing: no such folder" in cli("parse", "--audio", path, "--recogniser", "nobody/nothing").refusal


def test_wording_holds_nothing_that_few_dialogues_have_and_no_value():
    def turn(text, name):
        start = text.index(name)
        return Turn(text, Meaning.from_acts([Act("call", "name", name, None, start, start + len(name))]))

    turns = [turn(f"please call {name} on five nine 5550100 or a@b.org", name) for name in ("Ann", "Bo", "Cy")]
    turns += [turn("ring Ann about the divorce", "Ann")] * 5
    wording = learn_wording(turns, lambda *_: False)
    assert wording.pairs == {"": {"please": 3}, "please": {"call": 3}, "call": {"{name}": 3}, "{name}": {"on": 3}}
    assert 0.5 < wording.rare_share < 1


@pytest.mark.slow
def test_a_trained_model_stores_its_wording(trained):
    assert "hotel" in armilu.load(trained("bert-tagger")).config.wording.words()


def test_a_prompt_shows_every_word_that_fits_and_no_more():
    pairs = {"": {"a": 3}, "a": {"{size}": 3}, "{size}": {"{drink}": 3}, "{drink}": {"": 3}}
    values = {"size": ["small", "large"], "drink": ["latte", "iced latte"], "extra": ["cream"], "name": []}
    assert sorted(prompt_sentences(pairs, values, len, 100)) == ["A large latte.", "A small iced latte.", "Cream."]
    assert 0 < sum(map(len, prompt_sentences(pairs, values, len, 22))) <= 22
    assert prompt_sentences({}, {}, len, 100) == []


@given(st.lists(st.sampled_from(["A tea.", "No milk!", "Is it hot?"]), min_size=1, unique=True), st.integers(2, 60))
def test_a_loop_is_undone_wherever_it_is_cut_off(sentences, extra):
    said = " ".join(sentences)
    assert without_loop(f"{said} " * 3, False) == (said, False)
    assert without_loop((f"{said} " * 20)[: len(said) + extra].strip(), True) == (said, False)


@pytest.mark.parametrize("text", ["Monday. No, Tuesday. Wait. Monday.", "Ask Dr. Lee. Not Mr. Lee.", "A. No. B. No."])
def test_a_sentence_that_comes_back_later_is_no_loop(text):
    assert without_loop(text, False)[0] == text


def test_a_recording_in_place_of_text_is_pointed_to_its_option(cli, tmp_path):
    (path := tmp_path / "order.WAV").write_bytes(encoded(tone()))
    assert all("after --audio" in cli("parse", *options, path).refusal for options in ([], ["--input"]))
    with pytest.raises(armilu.DataError, match="batched=True"):
        datasets.Dataset.from_dict({"audio": [str(path)]}).map(armilu.load())


@pytest.mark.parametrize(
    ("heard", "value"),
    [
        ("ice mocha", "iced mocha"),
        ("expresso", "espresso"),
        ("lotte", "latte"),
        ("skin milk", "skim milk"),
        ("12-ounce", "twelve ounce"),
        *((other, None) for other in ("matcha", "iced latte", "goat milk", "twenty ounce", "light", "?")),
        *((other, None) for other in ("iced matcha", "terminal B", "Nigeria", "Iraq", "raw skim milk", "goat cream")),
    ],
)
def test_only_a_close_sound_matches(heard, value):
    menu = ["iced mocha", "mocha", "espresso", "latte", "skim milk", "soy milk", "twelve ounce"]
    menu += ["terminal A", "Niger", "Iran", "oat cream"]
    assert SoundMatcher(menu)(heard) == [value] * bool(value)


@pytest.mark.slow
class TestWithWhisper:
    def test_the_command_goes_on_after_a_bad_recording(self, cli, whisper, say, tmp_path):
        (bad := tmp_path / "bad.mp3").write_bytes(b"")
        result = cli("parse", "--audio", bad, say(HOTEL), "--recogniser", whisper)
        (row,) = map(json.loads, result.out.splitlines())
        assert result.refusal == f"armilu: {bad}: the file is empty"
        assert list(row) == ["audio", "text", "penman", "confidence", "acts"]
        assert row["text"].rstrip(".").lower() == HOTEL.lower()
        assert 0.2 < row["confidence"] < armilu.load().parse(row["text"]).confidence

    def test_rows_keep_their_order_and_find_recordings_beside_their_file(self, cli, whisper, say, tmp_path):
        shutil.copy(say(HOTEL), tmp_path / "one.wav")
        (rows := tmp_path / "rows.csv").write_text("id,Text,Audio\n1,Thanks,gone.wav\n2,,one.wav\n3,Bye,\n")
        found = list(map(json.loads, cli("parse", "--input", rows, "--recogniser", whisper).out.splitlines()))
        assert [(row["id"], row["audio"]) for row in found] == [("1", "gone.wav"), ("2", "one.wav"), ("3", "")]
        assert {(act["slot"], act["value"]) for act in found[1]["acts"]} >= HOTEL_ACTS

    def test_the_features_are_those_of_faster_whisper(self, whisper):
        samples = tone(2) + np.random.default_rng(0).normal(0, 0.01, 32_000).astype(np.float32)
        assert Whisper(whisper)._log_mel(samples) == pytest.approx(FeatureExtractor()(samples, padding=0), abs=1e-4)

    def test_silence_and_noise_give_the_empty_graph(self, diner):
        noise = np.random.default_rng(0).normal(0, 0.2, 48_000)
        parses = diner.parse_audio([{"array": x, "sampling_rate": 16_000} for x in (0 * noise, noise, tone(3))])
        assert [(parse.text, parse.acts) for parse in parses] == [("", [])] * 3

    def test_the_domain_decides_a_spelling_and_forces_nothing(self, diner, say):
        listed, unlisted, other = diner.parse_audio(
            [say(f"I want a restaurant with {food} food") for food in ("Sichuan", "Italian")]
            + [say("My brother is learning to play the piano")]
        )
        assert (slots(listed), slots(unlisted)) == ({("Food", "Sichuan")}, {("Food", "Italian")})
        assert (other.acts, "piano" in other.text) == ([], True)

    @pytest.mark.parametrize(
        ("written", "is_cut", "text", "acts"),
        [
            ("I want Basque food. I want Basque food. I want", True, "I want Basque food.", {("Basque", "Basque")}),
            ("with with with with with with", True, "", set()),
            ("I want Eritrian food.", False, "I want Eritrian food.", {("Eritrian", "Eritrean")}),
        ],
    )
    def test_what_whisper_gets_wrong_is_mended(self, diner, say, monkeypatch, written, is_cut, text, acts):
        monkeypatch.setattr(Whisper, "decode", lambda *_: [Decoded(written, -0.1, is_cut)])
        parse = diner.parse_audio(say("I want food"))
        assert (parse.text, {(act.value, act.canonical) for act in parse.acts}) == (text, acts)

    def test_speech_on_both_sides_of_a_long_pause_is_heard(self, parser, say):
        first, second = (read_audio(say(text), "") for text in (HOTEL, "I also want a train to Cambridge"))
        parse = parser.parse_audio({"array": np.r_[first, np.zeros(30 * 16_000), second], "sampling_rate": 16_000})
        assert {act.intent for act in parse.acts} == {"Hotel-Inform", "Train-Inform"}

    def test_an_audio_column_gets_transcripts_and_nulls(self, parser, say, capsys):
        cells = [{"bytes": b"no sound", "path": None}, {"bytes": None, "path": str(say(HOTEL))}]
        dataset = datasets.Dataset.from_dict({"audio": cells}).cast_column("audio", datasets.Audio())
        parsed = dataset.map(pickle.loads(pickle.dumps(parser)), batched=True).remove_columns("audio")
        assert parsed[0] == {"text": None, "penman": None, "confidence": None, "acts": []}
        assert {(act["slot"], act["value"]) for act in parsed[1]["acts"]} >= HOTEL_ACTS
        assert "armilu: recording 1: not a WAV" in capsys.readouterr().err

    def test_each_row_of_a_table_is_heard_only_if_it_has_no_text(self, parser, say):
        parsed = parser(pa.table({"text": [None, "Thanks"], "audio": [str(say(HOTEL)), "gone.wav"]})).to_pydict()
        assert ("cheap" in parsed["text"][0], parsed["text"][1]) == (True, "Thanks")

    def test_the_server_takes_uploads_and_opens_no_path(self, parser, say):
        sound, wav = say(HOTEL).read_bytes(), {"content-type": "audio/wav"}
        with serving(parser) as client:
            raw = client.post("/parse", content=sound, headers=wav, params={"context": ["Hello", "How can I help?"]})
            form = client.post("/parse", files={"audio": sound}, data={"locale": "en-GB"})
            refused = [
                client.post("/parse", json={"audio": str(say(HOTEL))}),
                client.post("/parse", content=b"no sound", headers=wav),
                client.post("/parse", files={"audio": (None, str(say(HOTEL)))}),
                client.post("/parse", content=sound),
            ]
            with pytest.raises(httpx.HTTPStatusError, match="413"):
                client.post("/parse", content=bytes(36_000_001), headers=wav).raise_for_status()
        assert raw.json()["context"] == ["Hello", "How can I help?"]
        for answer in (raw, form):
            assert {(act["slot"], act["value"]) for act in answer.json()["acts"]} >= HOTEL_ACTS
        assert [answer.status_code for answer in refused] == [422, 422, 422, 400]
        assert all("Content-Type such as audio/wav" in refused[n].json()["error"] for n in (0, 3))

    def test_labelled_recordings_are_scored_and_a_bad_one_is_wrong(self, cli, whisper, say, tmp_path):
        rows = [
            {"audio": str(say("I want a restaurant with Italian food")), "acts": "Restaurant-Inform(Food=italian)"},
            {"audio": str(say("Thank you very much")), "acts": "general-bye"},
            {"audio": "gone.wav", "acts": "-"},
        ]
        (data := tmp_path / "spoken.jsonl").write_text("\n".join(map(json.dumps, rows)))
        result = cli("evaluate", "--data", data, "--recogniser", whisper, "--json", "--report", tmp_path / "r.html")
        assert (json.loads(result.out)["turn_accuracy"], "gone.wav: No such file" in result.err) == (1 / 3, True)
        assert "recordings" in cli("evaluate", "--data", tmp_path, "--folds", 2).refusal
        data.write_text(json.dumps(rows[0] | {"text": "Goodbye"}))
        assert armilu.evaluate(data=data, audio=True, recogniser=whisper).turn_accuracy == 1
