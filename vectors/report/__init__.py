"""The report that sets a space's figures beside those of the two papers."""

from vectors.report.measuring import DATASETS, Sources, measure
from vectors.report.writing import check_folder, outputs, write_report

__all__ = ["DATASETS", "Sources", "check_folder", "measure", "outputs", "write_report"]
