"""Run the export stage, which is in pipeline/stages/export.py."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch("export"))
