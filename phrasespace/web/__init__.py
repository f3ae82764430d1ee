"""The page that `serve` shows. It asks `Space`, and holds no analysis of its own."""
