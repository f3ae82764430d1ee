"""One module for each `phrasespace` command, with `add_arguments` and `run`."""
