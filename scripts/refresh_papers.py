"""Copy a report's tables into docs/papers.md, and its first figure beside it.

python scripts/refresh_papers.py REPORT_DIR
"""

import argparse
import shutil
from pathlib import Path

START = "<!-- Start of the tables that scripts/refresh_papers.py writes. -->"
END = "<!-- End of those tables. -->"


def refresh(report: Path, docs: Path) -> None:
    page = docs / "papers.md"
    before, rest = page.read_text(encoding="utf-8").split(START)
    _, after = rest.split(END)
    tables = (report / "tables.md").read_text(encoding="utf-8")
    page.write_text(f"{before}{START}\n\n{tables}\n{END}{after}", encoding="utf-8", newline="\n")
    shutil.copyfile(report / "figures" / "agreement.svg", docs / "agreement.svg")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="what `phrasespace reproduce` wrote")
    refresh(parser.parse_args().report, Path(__file__).resolve().parents[1] / "docs")
