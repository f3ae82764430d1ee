"""Scoring spaces and methods against human judgements."""

from vectors.evaluation.results import Comparison, Evaluation, Result, evaluate
from vectors.evaluation.systems import Scores, System, describe, text_system, word_system

__all__ = [
    "Comparison",
    "Evaluation",
    "Result",
    "Scores",
    "System",
    "describe",
    "evaluate",
    "text_system",
    "word_system",
]
