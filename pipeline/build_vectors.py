"""The main job: every stage, in order."""

import sys

from pipeline.engine.entry import stage_main

if __name__ == "__main__":
    sys.exit(stage_main(None))
