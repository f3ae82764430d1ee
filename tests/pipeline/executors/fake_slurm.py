"""sbatch, squeue, scancel and scontrol of a site with several clusters, whose jobs never start.

It stands in for what needs Slurm's accounting database. The state is site.json beside the program.
"""

import json
import os
import re
import shlex
import sys

HOME = "home"
VARIABLES = {
    "SBATCH_ACCOUNT": "account",
    "SBATCH_PARTITION": "partition",
    "SBATCH_TIMELIMIT": "time",
    "SBATCH_JOB_NAME": "job-name",
    "SBATCH_ARRAY_INX": "array",
    "SBATCH_MEM_PER_NODE": "mem",
    "SBATCH_MEM_PER_CPU": "mem-per-cpu",
    "SBATCH_MEM_PER_GPU": "mem-per-gpu",
    "SBATCH_OUTPUT": "output",
    "SBATCH_WAIT": "wait",
    "SBATCH_CLUSTERS": "clusters",
    "SLURM_CLUSTERS": "clusters",
}


def options_in(words):
    pairs = (word[2:].partition("=")[::2] for word in words if word.startswith("--"))
    return {"clusters" if name == "cluster" else name: value for name, value in pairs}


def clusters_in(site, given):
    names = list(site["arrays"]) if given == "all" else (given or HOME).split(",")
    if not set(names) <= set(site["arrays"]):
        sys.exit(f"error: No cluster '{given}' known by database.")
    return names


def sbatch(site, words):
    with open(next(word for word in words if not word.startswith("--"))) as script:
        options = options_in(shlex.split(" ".join(re.findall("#SBATCH (.*)", script.read()))))
    options |= {
        option: os.environ[name] for name, option in VARIABLES.items() if name in os.environ
    }
    options |= options_in(words)
    if len({"mem", "mem-per-cpu", "mem-per-gpu"} & set(options)) > 1:
        sys.exit("sbatch: fatal: --mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.")
    # Each job goes where there are fewest, and the last of the list wins a tie.
    loads = [job["cluster"] for job in site["jobs"]]
    cluster = min(reversed(clusters_in(site, options.get("clusters"))), key=loads.count)
    if int(re.findall(r"\d+", options.get("array", "0-0"))[1]) >= site["arrays"][cluster]:
        sys.exit("sbatch: error: Invalid job array specification")
    number = str(len(site["jobs"]) + 1)
    site["jobs"].append({"id": number, "cluster": cluster, "state": "PENDING", **options})
    if "parsable" in options:
        print(number + f";{cluster}" * ("clusters" in options))
    else:
        print(f"Submitted batch job {number}" + f" on cluster {cluster}" * ("clusters" in options))


def chosen(site, program, options):
    clusters = clusters_in(site, options.get("clusters", os.environ.get("SLURM_CLUSTERS")))
    partition = os.environ.get(f"{program.upper()}_PARTITION")
    return [
        job
        for job in site["jobs"]
        if job["cluster"] in clusters
        and (not options["name"] or job["job-name"] in options["name"].split(","))
        and partition in (None, job.get("partition"))
    ]


def squeue(site, words):
    """After `looks` calls an administrator cancels all jobs, so that no test waits for ever."""
    options = options_in(words)
    site["looks"] -= 1
    for job in chosen(site, "squeue", options):
        job["state"] = job["state"] if site["looks"] > 0 else "CANCELLED"
        reason = site["reasons"].get(job["job-name"].partition("-")[0], "Dependency")
        fields = {"F": job["id"], "T": job["state"], "r": reason, "j": job["job-name"]}
        fields["P"] = job.get("partition", "main")
        print(re.sub(r"%(\w)", r"{\1}", options["format"]).format(**fields))


def scancel(site, words):
    for job in chosen(site, "scancel", options_in(words)):
        job["state"] = "CANCELLED"


def scontrol(site, words):
    (cluster,) = clusters_in(site, options_in(words).get("clusters"))
    print(f"MaxArraySize = {site['arrays'][cluster]}")


if __name__ == "__main__":
    folder, program = os.path.split(sys.argv[0])
    with open(os.path.join(folder, "site.json"), "r+") as file:
        site = json.load(file)
        site["calls"].append([program, *sys.argv[1:]])
        globals()[program](site, sys.argv[1:])
        file.seek(0)
        file.truncate()
        json.dump(site, file)
