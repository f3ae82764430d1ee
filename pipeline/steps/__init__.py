"""Sequences of steps that the stages are made of."""
