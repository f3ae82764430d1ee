"""Commands that make a space, and look after it."""
