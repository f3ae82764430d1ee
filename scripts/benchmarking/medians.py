"""Medians, spread, ratios and the hardware, as data and as a Markdown table."""

import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from tabulate import tabulate

from benchmarking.meter import CAN_PIN, Measurement, usable_cores
from benchmarking.workbench import Comparison, distinct_runs
from pipeline.console import readable_size

_PACKAGES = ("phrasespace", "numpy", "scipy", "numba", "gensim", "wikiextractor")


def summarise(
    comparisons: list[Comparison], measured: dict[str, list[Measurement]]
) -> dict[str, Any]:
    runs = {name: _statistics(results) for name, results in measured.items()}
    for run in distinct_runs(comparisons):
        runs[run.name] |= {"command": list(map(str, run.command)), "cores": run.cores}
    ratios = {
        f"{above} / {below}": runs[above]["median"] / runs[below]["median"]
        for comparison in comparisons
        for above, below in comparison.ratios
    }
    return {"hardware": _hardware(), "versions": _versions(), "runs": runs, "ratios": ratios}


def table(summary: dict[str, Any]) -> str:
    rows = []
    for name, run in summary["runs"].items():
        cpu = "" if run["cpu_seconds"] is None else f"{run['cpu_seconds']:.2f}"
        peak = "" if run["peak_bytes"] is None else readable_size(run["peak_bytes"])
        spread = f"{run['min']:.4g} to {run['max']:.4g}"
        rows.append((name, len(run["seconds"]), f"{run['median']:.4g}", spread, cpu, peak))
    header = ("Run", "Repeats", "Median, s", "Range, s", "CPU, s", "Peak memory")
    parts = [tabulate(rows, header, "github", disable_numparse=True)]
    if summary["ratios"]:
        ratios = [(name, f"{ratio:.3g}") for name, ratio in summary["ratios"].items()]
        parts.append(tabulate(ratios, ("Ratio of medians", ""), "github", disable_numparse=True))
    machine = summary["hardware"]
    memory = readable_size(machine["memory_bytes"])
    described = f"{machine['processor']}, {machine['cores']} cores, {memory}, {machine['system']}"
    return "\n\n".join([*parts, described])


def _statistics(results: list[Measurement]) -> dict[str, Any]:
    seconds = [result.seconds for result in results]
    cpu = [result.cpu_seconds for result in results if result.cpu_seconds is not None]
    peaks = [result.peak_bytes for result in results if result.peak_bytes is not None]
    return {
        "seconds": seconds,
        "median": median(seconds),
        "min": min(seconds),
        "max": max(seconds),
        "cpu_seconds": median(cpu) if cpu else None,
        "peak_bytes": max(peaks, default=None),
    }


def _hardware() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text("utf-8")):
            processor = named[1]
    return {
        "processor": processor,
        "cores": len(usable_cores()),
        "runs_are_pinned": CAN_PIN,
        "memory_bytes": psutil.virtual_memory().total,
        "system": platform.platform(),
    }


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
