"""Running the units of a stage, and telling how far they are."""
