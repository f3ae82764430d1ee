"""The build directory: its locks, its stage folders and the published space."""
