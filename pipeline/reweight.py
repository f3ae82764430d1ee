"""Run the reweight stage, which is in pipeline/stages/reweight.py."""

from pipeline.launcher import launch

if __name__ == "__main__":
    raise SystemExit(launch("reweight"))
