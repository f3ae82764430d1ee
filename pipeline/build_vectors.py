"""The main job: every stage, in order."""

from pipeline.commands.build import launch

if __name__ == "__main__":
    raise SystemExit(launch())
