"""Check the files of some made-up assistants, and print their sizes."""

import sys
from pathlib import Path

from armilu.errors import DataError
from pretraining.assistants import read_assistant

faults = []
for name in sys.argv[1:]:
    try:
        found = read_assistant(Path(name))
    except DataError as error:
        faults.append(str(error))
    else:
        sizes = len(found.schema.intents), len(found.schema.slots), len(found.examples), len(found.turns)
        print("{}: {} intents, {} slots, {} examples, {} turns".format(name, *sizes))
sys.exit("\n".join(faults) or None)
