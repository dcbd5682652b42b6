"""The readers, one module for each file format. A reader has:

- `recognises(path, head)`, which tells whether a file that begins with the text `head` is in its format;
- `read(path)`, which yields a `Record` for each turn of the file;
- `CREDIT`, which is what a card says about data in this format.
"""

#: The readers' modules, in the order in which they are tried. Their names are the choices of `--format`.
FORMATS = ("seq", "unified", "sgd", "top", "massive", "tokens", "rasa", "multiwoz", "table")
