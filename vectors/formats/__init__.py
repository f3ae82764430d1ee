"""Vector files of other tools, in and out."""

from vectors.formats.loading import load_vectors

__all__ = ["load_vectors"]
