"""The readers, one module for each file format. A reader has:

- `recognises(path, head)`, which tells whether a file that begins with the text `head` is in its format;
- `read(path)`, which yields a `Record` for each turn, parts of the schema, and a warning for whatever it leaves out;
- `companions(path)`, if `read` opens other files too, which lists them;
- `CREDIT`, which is what a card says about data in this format.
"""

#: The formats that `armilu parse --input` reads line by line, besides those of a source.
STREAM_FORMATS = ("jsonl", "csv", "text")
#: The formats of other tools for building assistants.
ASSISTANT_FORMATS = ("rasa", "dialogflow", "luis", "snips")
#: The readers' modules, in the order in which they are tried. Their names are the choices of `--format`.
FORMATS = ("seq", "unified", "multiwoz22", "sgd", "top", "massive", "tokens", *ASSISTANT_FORMATS, "multiwoz", "table")
