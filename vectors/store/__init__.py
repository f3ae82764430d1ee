"""The files of a built space."""
