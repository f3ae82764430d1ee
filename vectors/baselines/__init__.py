"""Skip-gram and doc2vec, trained by gensim on a space's own tokens, to compare it with."""

from vectors.baselines.doc2vec import Doc2Vec, training_record
from vectors.baselines.training import (
    MODELS,
    Training,
    baseline_path,
    require_gensim,
    train_baseline,
)

__all__ = [
    "MODELS",
    "Doc2Vec",
    "Training",
    "baseline_path",
    "require_gensim",
    "train_baseline",
    "training_record",
]
