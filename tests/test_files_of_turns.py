import io
import json
import os
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout

import pytest
from test_parser import GRAPH, HOTEL
from test_readers import FILES, turns_of

import armilu
from armilu.cli import main


def test_a_file_keeps_its_fields_and_order(cli, tmp_path):
    rows = [{"id": 7, "text": HOTEL}, {"text": "For 3 people.", "context": ["A table, please.", "For how many?"]}]
    (path := tmp_path / "turns.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    lines = [json.loads(line) for line in cli("parse", "--input", path).out.splitlines()]
    assert list(lines[0]) == ["id", "text", "penman", "confidence", "acts"]
    assert lines[0]["penman"] == GRAPH
    assert lines[1] == armilu.load().parse(**rows[1]).to_dict()


def test_a_file_streams_in_order_with_a_bar_on_a_terminal(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    (path := tmp_path / "turns.jsonl").write_text(
        "".join(json.dumps({"text": "hi " * n}) + "\n" for n in range(10, 0, -1))
    )
    parse, printed_before = armilu.Parser.parse, []

    def watched(self, *arguments, **options):
        printed_before.append(sys.stdout.getvalue().count("\n"))
        return parse(self, *arguments, **options)

    monkeypatch.setattr("armilu.cli.streaming.CHUNK_SIZE", 4)
    monkeypatch.setattr(armilu.Parser, "parse", watched)
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(Terminal()) as err:
        assert main(["parse", "--input", str(path)]) == 0
    assert printed_before == [0, 4, 8]
    assert [json.loads(line)["text"].count("hi") for line in out.getvalue().splitlines()] == list(range(10, 0, -1))
    assert "10/10" in err.getvalue()


def texts(printed):
    return [json.loads(line)["text"] for line in printed.splitlines()]


@pytest.mark.parametrize(
    ("suffix", "line", "cause"),
    [
        ("jsonl", b"{", "not JSON"),
        ("jsonl", b"[" * 100_000, "nested too deeply"),
        ("jsonl", b"[]", "JSON object"),
        ("jsonl", b"{}", "no `text`"),
        ("jsonl", b'{"text": 3}', "string"),
        ("jsonl", b'{"text": "caf\xe9"}', "UTF-8"),
        ("txt", b"x" * 20_001, "the limit is 20,000"),
        ("txt", b"x" * 9_000_000, "4,000,000 characters"),
        ("csv", b'"never closed,1', "missing quote"),
        ("csv", b"yes, please,1", "more cells"),
        ("csv", b"yes, please", "part of a cell"),
        ("csv", b"caf\xe9,1", "UTF-8"),
    ],
    ids=range(12),
)
def test_a_bad_line_is_named_and_the_others_are_parsed(cli, tmp_path, suffix, line, cause):
    header, good = {"jsonl": (b"", b'{"text": "%d"}'), "txt": (b"", b"%d"), "csv": (b"text,id", b"%d,1")}[suffix]
    (path := tmp_path / f"turns.{suffix}").write_bytes(b"\n".join([header, good % 1, line, good % 2, good % 3]))
    done = cli("parse", "--input", path)
    assert f"{path}, line 3" in done.refusal and cause in done.refusal
    assert texts(done.out) == ["1", "2", "3"] and "3 of 4 turns were parsed" in done.err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("turns.txt", "\ufeffYes, please\r\n\r\nThanks"),
        ("turns", "Yes, please\rThanks\r"),
        ("turns.txt", '{"text": "Yes, please"}\n{"text": "Thanks"}\n'),
        ("turns", 'id,text\n1,"Yes, please"\n2,Thanks\n'),
        ("turns.csv", 'id, text\n1,"Yes, please"\n2, Thanks\n'),
        ("turns.csv", "Text\nYes, please\nThanks\n"),
        ("turns.csv", 'Logged turns\n\nId;TEXT\n1;"Yes, please"\n;\n2;Thanks\n'),
        ("turns.txt", "ID\tText\n1\tYes, please\n2\tThanks\n"),
        ("turns.tsv", "text\tcontext\nYes, please\t\nThanks\tA taxi | Booked\n"),
    ],
)
def test_each_layout_gives_the_same_turns(cli, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert texts(cli("parse", "--input", tmp_path / name).out) == ["Yes, please", "Thanks"]


def test_a_sheets_context_and_other_columns_are_kept(cli, tmp_path):
    (path := tmp_path / "turns.csv").write_text('Call ID,Text,Context\n007,For 3,"A table\nFor how many?"\n')
    expected = armilu.load().parse("For 3", ["A table", "For how many?"]).to_dict()
    assert json.loads(cli("parse", "--input", path).out) == {"Call ID": "007"} | expected


def test_utf_16_is_refused_once(cli, tmp_path):
    (path := tmp_path / "turns.txt").write_text("one\ntwo\n", encoding="utf-16")
    assert "save the file as UTF-8" in cli("parse", "--input", path).refusal


@pytest.mark.parametrize(("options", "content"), [([], b"hi\n"), ([], b'{"text": "hi"}'), ([], b"text\nhi")])
def test_standard_input(options, content):
    command = [sys.executable, "-m", "armilu", "parse", "--input", "-", *options]
    assert texts(subprocess.run(command, input=content, capture_output=True, check=True).stdout) == ["hi"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("turns.txt", "{laughs} hello\ntext\n", ["{laughs} hello", "text"]),
        ("turns.txt", "a\0b\nc\n", ["a\0b", "c"]),
        ("turns", "call, text, or mail\nhi\n", ["call, text, or mail", "hi"]),
        ("turns", "id, text\n1, hi\n", ["hi"]),
        ("turns.csv", "text\nhello\nText\n", ["hello", "Text"]),
    ],
)
def test_a_turn_that_looks_like_structure_is_a_turn(cli, tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    assert texts(cli("parse", "--input", tmp_path / name).out) == expected


def test_json_lines_with_a_cut_start_are_not_taken_for_text(cli, tmp_path):
    (path := tmp_path / "turns").write_text('xt": "one"}\n{"text": "two"}\n')
    done = cli("parse", "--input", path)
    assert ("line 1: not JSON" in done.refusal, texts(done.out)) == (True, ["two"])


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_is_read(cli, tmp_path, indent):
    (path := tmp_path / "turns").write_text(json.dumps([{"text": "one"}, {"text": "two"}], indent=indent))
    assert texts(cli("parse", "--input", path, "--input", path).out) == ["one", "two"] * 2


def test_a_folder_of_rows_needs_no_labels_and_keeps_its_fields(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n77,hi\n")
    assert json.loads(cli("parse", "--input", tmp_path).out)["id"] == "77"


@pytest.mark.parametrize("layout", [layout for layout in FILES if layout != "table"])
def test_a_source_is_parsed_as_it_is_built(cli, tmp_path, layout):
    expected = [
        (turn.text, list(turn.context), armilu.dumps(turn.meaning)) for turn in turns_of(tmp_path, FILES[layout])
    ]
    rows = map(json.loads, cli("parse", "--input", tmp_path).out.splitlines())
    assert [(row["text"], row["context"], row["gold_penman"]) for row in rows] == expected
    assert texts(cli("parse", "--input", tmp_path / next(iter(FILES[layout]))).out) == [row[0] for row in expected]


@pytest.mark.parametrize("context", [["A table", "For how many?"], "A table | For how many?"])
def test_keys_are_read_as_a_build_reads_them(cli, tmp_path, context):
    (path := tmp_path / "turns.jsonl").write_text(json.dumps(row := {"Text": "3", "Context": context}))
    expected = armilu.load().parse("3", ["A table", "For how many?"]).output_fields()
    assert json.loads(cli("parse", "--input", path).out) == row | expected


@pytest.mark.slow
@pytest.mark.parametrize(("header", "line"), [("", "{}\n"), ("", '{{"text": "{}"}}\n\n'), ("id,text\r\n", "1,{}\r\n")])
def test_a_pipe_is_answered_line_by_line(header, line):
    command = [sys.executable, "-m", "armilu", "parse", "--input", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        (timer := threading.Timer(60, child.kill)).start()
        child.stdin.write(header.encode())
        for text in ("one", "two", "three"):
            child.stdin.write(line.format(text).encode())
            assert json.loads(child.stdout.readline())["text"] == text
    timer.cancel()
    assert child.returncode == 0


def test_output_is_utf_8_whatever_the_code_page():
    command = [sys.executable, "-m", "armilu", "parse", "a train to \u0141\u00f3d\u017a on friday"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "\u0141\u00f3d\u017a" in done.stdout.decode()


def test_the_output_may_not_be_added_to_the_input(tmp_path):
    (path := tmp_path / "turns.txt").write_text("hi\n")
    with path.open("a") as out:
        done = subprocess.run(
            [sys.executable, "-m", "armilu", "parse", "--input", path], stdout=out, stderr=subprocess.PIPE
        )
    assert (done.returncode, b"the input file" in done.stderr, path.read_text()) == (1, True, "hi\n")
