#!/usr/bin/env python3
"""The same as `python -m pipeline.tokenise`."""

import sys

from pipeline.engine.entry import stage_main

if __name__ == "__main__":
    sys.exit(stage_main("tokenise"))
