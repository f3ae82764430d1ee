"""Run the count stage, which is in pipeline/stages/count.py."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch("count"))
