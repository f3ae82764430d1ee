"""Scores against human judgements, the baselines, and the report on both papers."""
