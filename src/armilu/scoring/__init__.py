"""Compare predicted meanings with references."""

from armilu.scoring.flatten import Graph
from armilu.scoring.metric import Scores, score

__all__ = ["Graph", "Scores", "score"]
