"""Counting contexts, in two passes.

The first indexes each chunk of the corpus by target. The second takes a range of targets through
every chunk's index, so its rows are final and it never holds more than its own range.
"""
