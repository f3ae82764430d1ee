"""Vector files of other tools, in and out."""

from vectors.formats.exporting import FORMATS, Export, export, to_gensim
from vectors.formats.reading.loading import load_vectors

__all__ = ["FORMATS", "Export", "export", "load_vectors", "to_gensim"]
