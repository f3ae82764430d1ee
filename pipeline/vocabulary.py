"""Run the vocabulary stage, which is in pipeline/stages/vocabulary.py."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch("vocabulary"))
