"""Looking around in a space: neighbours, contexts, analogies and maps."""

from vectors.exploring.contexts import top_contexts
from vectors.exploring.lookup import require_row
from vectors.exploring.maps import draw_map
from vectors.exploring.nearest import analogy, neighbours

__all__ = ["analogy", "draw_map", "neighbours", "require_row", "top_contexts"]
