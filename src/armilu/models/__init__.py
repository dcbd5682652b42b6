"""The models that turn text into meanings, and the parser that runs them.

Each kind of model is a folder here, behind the interface in `kinds`. The other modules are what the kinds share.
"""
