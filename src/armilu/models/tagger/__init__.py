"""The tagger: an encoder with multi-label BIO outputs."""
