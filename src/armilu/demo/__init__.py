"""A web page on which to try a model, on this machine or as a Space."""
