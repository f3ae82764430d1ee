"""Why Slurm keeps a job waiting, and whether waiting can mend it.

The codes are those of Slurm's page "Job Reason Codes". One that is not known here is waited for.
"""

import re
from dataclasses import dataclass

_ROUTINE = ("None", "Dependency", "Priority", "Resources")
_ACCOUNT_OR_QOS = "Name another with --sbatch account=NAME or --sbatch qos=NAME."
_ELSEWHERE = "or name another --partition or --sbatch qos=NAME."

# The first pattern that matches gives the advice.
_HOPELESS_EVERYWHERE = {
    "InvalidAccount|InvalidQOS": f"The account or QOS is not valid. {_ACCOUNT_OR_QOS}",
    "DependencyNeverSatisfied": "The job that it follows has failed. Check --sbatch dependency.",
}
_HOPELESS = {
    **_HOPELESS_EVERYWHERE,
    "AccountNotAllowed|QOSNotAllowed": f"The partition bars the account or QOS. {_ACCOUNT_OR_QOS}",
    r"PartitionTimeLimit|(QOS|Assoc)MaxWall\w+": f"Ask for less --time, {_ELSEWHERE}",
    r"BadConstraints|MaxMemPerLimit|(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?": (
        f"Ask for less with --time, --cores, --memory or --sbatch, {_ELSEWHERE}"
    ),
    r"QOSMin\w+": f"Ask for the least that the QOS demands, {_ELSEWHERE}",
}
_PASSING = {
    "Priority|Resources": "Other jobs come first.",
    "PartitionNodeLimit": "Nodes are down for now, or the partition never gives as many.",
    # A new job has this reason until the scheduler has looked at it, even for PartitionNodeLimit.
    "PartitionConfig": "It is outside one of the partition's present limits.",
    "JobHeldUser": "It starts after `scontrol release`.",
    r"(QOS|Assoc)Grp(\w+(?<!Run)Minutes(Limit)?|WallLimit)": (
        "The allotted time is used up. It starts once the site grants more."
    ),
    r"(QOS|Assoc)(Grp|Max)\w+|Max\w+PerAccount": (
        "It starts when other jobs under that limit end, unless it is over the limit by itself."
    ),
}


@dataclass(frozen=True)
class Wait:
    """A stage none of whose tasks runs. It `is_next` if no earlier stage has jobs left."""

    stage: str
    job: str
    reason: str
    is_hopeless: bool
    is_next: bool

    @property
    def is_routine(self) -> bool:
        return self.reason in _ROUTINE

    def __str__(self) -> str:
        job = f"job {self.job} of the {self.stage} stage ({self.reason})"
        if self.is_hopeless:
            return f"Slurm will never start {job}. {_advice(_HOPELESS, self.reason)}"
        if is_hopeless(self.reason):
            return f"Slurm has yet to start {job}. It can start only in another of its partitions."
        return f"Slurm has yet to start {job}. {_advice(_PASSING, self.reason)}".rstrip()


def is_hopeless(reason: str) -> bool:
    """Whether the job itself breaks a rule of its partition, whatever else is running."""
    return bool(_advice(_HOPELESS, reason))


def holds_everywhere(reason: str) -> bool:
    """Whether no other partition would take the job either."""
    return bool(_advice(_HOPELESS_EVERYWHERE, reason))


def _advice(table: dict[str, str], reason: str) -> str:
    return next((text for pattern, text in table.items() if re.fullmatch(pattern, reason)), "")
