"""Text in: readers, the wikitext cleaner, sentences, tokens, lemmas and the evaluation sets."""

__all__: list[str] = []
