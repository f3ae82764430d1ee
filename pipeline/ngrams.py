"""Run the ngrams stage, which is in pipeline/stages/ngrams.py."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch("ngrams"))
