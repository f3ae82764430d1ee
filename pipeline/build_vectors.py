"""The main job: every stage, in order."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch())
