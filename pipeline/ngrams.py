"""Run the ngrams stage, which is in pipeline/stages/ngrams.py."""

from pipeline.commands.build import launch

if __name__ == "__main__":
    raise SystemExit(launch("ngrams"))
