"""Commands that show what a space holds, or write it out."""
