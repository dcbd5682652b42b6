"""One module for each layout. Each has:

- `recognises(path, head)`: whether a file, which begins with the text `head`, is in the layout;
- `read(path)`: the file's turns;
- `CREDIT`: what a card says of such data.
"""

#: The modules, in the order in which they are asked. Their names are the choices of `--format`.
LAYOUTS = ("seq", "unified", "sgd", "top", "massive", "tokens", "rasa", "multiwoz", "table")
