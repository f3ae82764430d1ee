"""From word vectors to phrases and sentences: composing, comparing and searching them."""

from vectors.composition.energies import energy
from vectors.composition.explanation import Coverage, Segment, coverage, explain, segment
from vectors.composition.methods import METHODS, default_method, default_vector_method
from vectors.composition.scoring import Composer, compose, similarities
from vectors.composition.search import Match, nearest_texts

__all__ = [
    "METHODS",
    "Composer",
    "Coverage",
    "Match",
    "Segment",
    "compose",
    "coverage",
    "default_method",
    "default_vector_method",
    "energy",
    "explain",
    "nearest_texts",
    "segment",
    "similarities",
]
