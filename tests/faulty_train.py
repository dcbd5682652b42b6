"""Runs `armilu train` again and again with faults, forking each run so that the libraries load only once.

Standard input has a JSON line for each run: its `arguments`, its number of `processes`, and perhaps a `fault` that
strikes one process `after` so many moments. A moment is a step, or any opening, moving or removal of a file in `--out`.
Standard output gets a line for each run, with every process's exit status and what they said.
"""

import json
import os
import resource
import signal
import socket
import sys
import tempfile

import transformers

from armilu.cli import main
from armilu.training import run

FAULTS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "ctrl-c": lambda: os.kill(os.getpid(), signal.SIGINT),
    "term": lambda: os.kill(os.getpid(), signal.SIGTERM),
    "full": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
}


def arm(job):
    out, left, take = (
        job["arguments"][job["arguments"].index("--out") + 1],
        [job["after"]],
        run.TrainingLoop._train_step,
    )

    def moment():
        left[0] -= 1
        if left[0] == 0:
            FAULTS[job["fault"]]()

    def on_event(name, arguments):
        if name in ("open", "os.rename", "os.remove", "os.mkdir", "shutil.rmtree") and out in str(arguments[0]):
            moment()

    if job["fault"] == "kill":
        sys.addaudithook(on_event)
    run.TrainingLoop._train_step = lambda *arguments: moment() or take(*arguments)


def start(job, rank, port, log):
    if child := os.fork():
        return child
    for stream in (1, 2):
        os.dup2(log.fileno(), stream)
    if (size := job["processes"]) > 1:
        place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": size, "LOCAL_WORLD_SIZE": size, "MASTER_PORT": port}
        os.environ.update({key: str(value) for key, value in place.items()}, MASTER_ADDR="127.0.0.1")
    if "fault" in job and rank == job.get("rank", 0):
        arm(job)
    signal.alarm(60)
    os._exit(main(["train", *job["arguments"]]))


def attempt(job):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryFile("a+") as log:
        children, statuses = {start(job, rank, port, log) for rank in range(job["processes"])}, []
        while children:
            child, status = os.wait()
            children.remove(child)
            statuses.append(os.waitstatus_to_exitcode(status))
            for other in children if statuses[-1] == -signal.SIGKILL else ():  # As the launcher does.
                os.kill(other, signal.SIGKILL)
        # A run's helper process may still be writing, which would move the position that all of them share.
        return {"statuses": statuses, "said": os.pread(log.fileno(), 2**20, 0).decode(errors="replace")}


if __name__ == "__main__":
    loaded = [transformers.BertForTokenClassification, transformers.MT5ForConditionalGeneration]
    loaded += [transformers.AutoModelForSeq2SeqLM, transformers.AutoTokenizer, transformers.BertTokenizer]
    for line in sys.stdin:
        print(json.dumps(attempt(json.loads(line))), flush=True)
