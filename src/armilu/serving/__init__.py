"""Serve a parser over HTTP: its own rows, Rasa's protocol, and the shape of Hugging Face's inference requests."""
