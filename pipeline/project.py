"""Run the project stage, which is in pipeline/stages/project.py."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch("project"))
