"""Where work units run. They are the same units, wherever that is."""
