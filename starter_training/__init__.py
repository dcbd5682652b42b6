"""Rebuild the starter model. `README.md` describes the method."""
