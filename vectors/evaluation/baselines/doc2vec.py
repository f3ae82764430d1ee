"""Vectors for new texts from a stored doc2vec baseline."""

from collections.abc import Iterable

import numpy as np

from corpora.errors import InputError
from corpora.extras import require_extra
from corpora.given import checked_texts
from vectors.composition.composer import chunks
from vectors.evaluation.baselines.gensim_training import untrained
from vectors.evaluation.baselines.interface import TextEncoder
from vectors.parts import Parts

_INFERENCE_EPOCHS = 20
# gensim ignores the words of a text beyond this many.
_MOST_WORDS = 10_000


class Doc2Vec(TextEncoder):
    """Inference as in gensim's `infer_vector`, but a text's vector depends on its words alone.

    gensim's own starts from Python's salted hash, and draws from a stream that all texts share.
    """

    def __init__(self, space: Parts) -> None:
        record = space.training
        if record.get("model") != "doc2vec":
            raise InputError(
                f"{space.name} is no doc2vec baseline. Train one with `phrasespace baseline`."
            )
        require_extra("gensim", "gensim", f"The doc2vec baseline {space.name}")
        super().__init__(space)
        frequencies = {key: space.keys.frequency(key) or 1 for key in space.keys.tolist()}
        self._network = untrained("doc2vec", record["settings"], frequencies, jobs=1)
        self._network.syn1neg = space.vectors.matrix(np.arange(space.keys.row_count), "projected")

    def infer(self, texts: Iterable[str]) -> np.ndarray:
        blocks = [np.empty((0, self._network.vector_size), np.float32)]
        for chunk in chunks(checked_texts(texts)):
            blocks.append(np.array([self._infer(words) for words in self.space.analyse(chunk)]))
        return np.concatenate(blocks)

    def _infer(self, words: list[str]) -> np.ndarray:
        from gensim.models.doc2vec_inner import train_document_dbow

        network = self._network
        network.random.seed(network.seed)
        vector = np.zeros((1, network.vector_size), np.float32)
        work, unlocked = np.zeros_like(vector[0]), np.ones(1, np.float32)
        for rate in np.linspace(network.alpha, network.min_alpha, _INFERENCE_EPOCHS).tolist():
            for start in range(0, len(words), _MOST_WORDS):
                train_document_dbow(
                    network,
                    words[start : start + _MOST_WORDS],
                    [0],
                    rate,
                    work,
                    learn_words=False,
                    learn_hidden=False,
                    doctag_vectors=vector,
                    doctags_lockf=unlocked,
                )
        return vector[0]
