"""Stop a run with Ctrl-C, and resume it."""

import os
import signal
from pathlib import Path

import pytest

import armilu
from armilu.models.tagger.learner import TaggerLearner


def stop_at_step(stop_at, monkeypatch):
    """Press Ctrl-C at a tagger's step. Returns a list that gets the number of its labelled turns at each step."""
    forward, learnt = TaggerLearner.forward, []

    def stopping(self, batch):
        learnt.append(len(self.turns))
        if len(learnt) == stop_at:
            os.kill(os.getpid(), signal.SIGINT)
        return forward(self, batch)

    monkeypatch.setattr(TaggerLearner, "forward", stopping)
    return learnt


def assert_resuming_gives_the_same_files(data, stop_at, monkeypatch, **settings):
    """Compare a run that is stopped at some step with an unbroken one.

    Returns the number of labelled turns that the stopped run's model had at each of its steps.
    """
    armilu.train(data, "whole/model", **settings)
    learnt = stop_at_step(stop_at, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        armilu.train(data, "model", **settings)
    armilu.train(data, "model", **settings)
    whole, resumed = ({f.name: f.read_bytes() for f in Path(name).iterdir()} for name in ("whole/model", "model"))
    assert whole == resumed
    return learnt
