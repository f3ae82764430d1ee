"""Commands that score vectors against human judgements."""
