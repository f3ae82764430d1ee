#!/usr/bin/env python3
"""The same as `python -m pipeline.tokenise`."""

import sys

from pipeline.launcher import launch

if __name__ == "__main__":
    sys.exit(launch("tokenise"))
