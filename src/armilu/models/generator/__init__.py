"""The generator: a T5-family model that writes a meaning token by token, held to a grammar."""
