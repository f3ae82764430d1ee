"""Run the tokenise stage, which is in pipeline/stages/tokenise.py."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch("tokenise"))
