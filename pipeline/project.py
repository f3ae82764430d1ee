"""Run the project stage, which is in pipeline/stages/project.py."""

from pipeline.commands.build import launch

if __name__ == "__main__":
    raise SystemExit(launch("project"))
