"""Commands that compose and compare texts."""
