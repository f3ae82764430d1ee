"""The steps of the `tokenise` stage, in the order of pipeline/tokenise.py."""
