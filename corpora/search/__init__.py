"""Questions to a stored corpus, which need no vectors."""
