"""`armilu serve` beside `rasa run --enable-api`, under load from wrk, and over a long run with some bad requests."""

import asyncio
import json
import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import armilu
from benchmarks.bench import Bench
from benchmarks.measure import ARMILU, run, table

_SECONDS, _CLIENTS = 15, 16
_LONG_RUN, _BAD_EVERY = 100_000, 100


def serving(bench: Bench) -> None:
    """HTTP beside Rasa, if RASA_PYTHON is set. It needs wrk. --source is a folder that holds everyday/bank."""
    model, texts = _exported(bench), _texts(bench)
    (bodies := bench.work / "bodies.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    servers = {
        "ARMILU, exported": (*ARMILU, "serve", "--model", model),
        "ARMILU, exported, 2 workers": (*ARMILU, "serve", "--model", model, "--workers", 2),
        "ARMILU, not exported": (*ARMILU, "serve", "--model", bench.work / "bank"),
    }
    if python := os.environ.get("RASA_PYTHON"):
        (job := bench.work / "job.json").write_text(json.dumps({"source": str(_source(bench))}))
        peer = Path(__file__).parent / "peers/rasa_nlu.py"
        rasa = bench.made("bank-rasa", lambda out: run(python, peer, "train", job, out)) / "model.tar.gz"
        servers["Rasa"] = (python, "-m", "rasa", "run", "--enable-api", "--interface", "127.0.0.1", "--model", rasa)

    def rows() -> Iterator[list[Any]]:
        for name, command in servers.items():
            with _running(command) as (url, _):
                loads = ((1, 2), (1, _SECONDS), (_CLIENTS, _SECONDS))  # The first only warms the server.
                _, alone, many = (_wrk(f"{url}/model/parse", bodies, *load) for load in loads)
                yield [name, many[0], *alone[1:3], alone[3] + many[3]]
        few, many_lines = (_lines(bench, texts, count) for count in (1, bench.scaled(6000)))
        start, whole = (run(*ARMILU, "parse", "--model", model, "--input", path).seconds for path in (few, many_lines))
        yield ["`armilu parse --input`, exported", bench.scaled(6000) / (whole - start), None, None, None]

    header = [f"Requests/s, {_CLIENTS} clients", "Median ms, one client", "99th pct. ms", "Errors"]
    table("Serving", ["Server", *header], rows())


def long_serving(bench: Bench) -> None:
    """100,000 requests of which 1% are bad: answers and memory. --source is as for `serving`."""
    model, texts = _exported(bench), _texts(bench)
    expected = [parse.penman for parse in armilu.load(model).parse(texts)]
    with _running((*ARMILU, "serve", "--model", model)) as (url, process):

        def row(part: int, size: int) -> list[Any]:
            right = asyncio.run(_count_right(url, range(part * size, (part + 1) * size), texts, expected))
            memory = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]
            return [(part + 1) * size, size - right, int(memory) / 1024]

        size = bench.scaled(_LONG_RUN // 10)
        table("A long run", ["Requests", "Lost, wrong or mixed up", "Server's MB"], (row(n, size) for n in range(10)))


async def _count_right(url: str, numbers: range, texts: list[str], expected: list[str]) -> int:
    """Send numbered requests from several clients, and count the answers that are what each one should get."""
    import aiohttp

    waiting = iter(numbers)

    async def client(session: aiohttp.ClientSession) -> int:
        right = 0
        for n in waiting:
            is_bad, row = n % _BAD_EVERY == 0, {"id": n, "text": texts[n % len(texts)]}
            bad = (json.dumps(row)[:-2], json.dumps(row | {"text": n}), json.dumps(row | {"now": "soon"}))[n % 3]
            async with session.post(f"{url}/parse", data=bad if is_bad else json.dumps(row)) as response:
                answer = await response.json()
            if is_bad:
                right += response.status in (400, 422) and "error" in answer
            else:
                right += (answer.get("id"), answer.get("penman")) == (n, expected[n % len(texts)])
        return right

    async with aiohttp.ClientSession() as session:
        return sum(await asyncio.gather(*(client(session) for _ in range(_CLIENTS))))


def _source(bench: Bench) -> Path:
    return bench.source / "everyday/bank/nlu.yml"


def _texts(bench: Bench) -> list[str]:
    return [json.loads(line)["text"] for line in _source(bench).with_name("test.jsonl").read_text().splitlines()]


def _exported(bench: Bench) -> Path:
    model = bench.made("bank", lambda out: run(*ARMILU, "train", "--data", _source(bench), "--out", out))
    return bench.made("bank-int8", lambda out: run(*ARMILU, "export", "--model", model, "--out", out))


def _lines(bench: Bench, texts: list[str], count: int) -> Path:
    (path := bench.work / f"bank-{count}.txt").write_text("\n".join(islice(cycle(texts), count)))
    return path


@contextmanager
def _running(command: tuple[object, ...]) -> Iterator[tuple[str, int]]:
    """Start a server on a free port, and give its address and its process's id once its model is loaded."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{(port := free.getsockname()[1])}"
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    arguments = list(map(str, (*command, "--port", port)))
    with subprocess.Popen(arguments, env=environment | {"RASA_TELEMETRY_ENABLED": "false"}, **quiet) as server:
        try:
            while not _is_ready(url):
                if server.poll() is not None:
                    raise SystemExit(f"{' '.join(arguments)} failed")
                time.sleep(0.5)
            yield url, server.pid
        finally:
            server.terminate()


def _is_ready(url: str) -> bool:
    with suppress(OSError), urlopen(f"{url}/status"):
        return True
    return False


def _wrk(url: str, bodies: Path, clients: int, seconds: int) -> list[Any]:
    """Return the requests a second, the median and the 99th-percentile milliseconds, and the number of errors."""
    script = Path(__file__).with_name("turns.lua")
    command = ["wrk", "-t1", f"-c{clients}", f"-d{seconds}s", "--timeout=10s", f"-s{script}", url, "--", str(bodies)]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1])
