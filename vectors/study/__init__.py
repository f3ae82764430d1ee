"""Questions about a corpus and a user's own materials, beyond single look-ups."""
