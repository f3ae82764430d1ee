"""Looking around in a space: neighbours, contexts, analogies and maps."""

from vectors.explore.lookup import require_row, require_text
from vectors.explore.maps import draw_map
from vectors.explore.nearest import analogy, neighbours, top_contexts

__all__ = ["analogy", "draw_map", "neighbours", "require_row", "require_text", "top_contexts"]
