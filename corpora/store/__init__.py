"""A corpus on disk. The writer of each file stands beside its reader."""
