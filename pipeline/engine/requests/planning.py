"""Which stages a build must run, and what must change in its directory before they can."""

from dataclasses import dataclass, replace
from pathlib import Path

from corpora.errors import InputError
from pipeline.engine.requests.inputs import check_unchanged, installed_versions
from pipeline.engine.requests.preparing import too_early
from pipeline.engine.requests.record import BuildRecord, load_stage, published_record, read_record
from pipeline.engine.requests.request import Request
from pipeline.engine.stage import Job
from pipeline.engine.storage import damage, directory
from pipeline.settings.catalogue import STAGES

_TOKEN_READERS = ("count", "ngrams")


@dataclass(frozen=True)
class Plan:
    """`jobs` are the stages to run; `adopted` are the folders to take from another space."""

    root: Path
    record: BuildRecord
    jobs: list[Job]
    adopted: list[Path]
    reopened: list[Path]

    @property
    def is_applied(self) -> bool:
        saved = read_record(self.root)
        return not (self.adopted or self.reopened) and bool(saved and saved.key == self.record.key)

    def apply(self) -> None:
        for folder in self.adopted:
            directory.adopt(folder, self.root / folder.name)
        for folder in self.reopened:
            damage.reopen(folder)
        last = read_record(self.root)
        if last is None or last.files != self.record.files:
            self._drop_half_tokenised()
        self.record.save(self.root)

    def _drop_half_tokenised(self) -> None:
        """Its plan names the files by paths that may no longer hold."""
        job, published = self.record.job(self.root, "tokenise"), published_record(self.root)
        if not directory.is_closed(job.folder()):
            in_use = published and published.folders["tokenise"] == job.folder().name
            directory.remove(job.output("plan") if in_use else job.folder())


def make_plan(request: Request, record: BuildRecord) -> Plan:
    """Changes nothing, and refuses a stage that lacks what it reads."""
    root, source = request.root, request.options.source
    places = [root, Path(source)] if source else [root]
    found = {
        stage: next((place / name for place in places if damage.is_sound(place / name)), None)
        for stage, name in record.folders.items()
    }
    pending = [stage for stage in request.stages if not found[stage]]
    if found["tokenise"] and directory.lacks_tokens(found["tokenise"]):
        pending = [*_tokenise_again(request, pending), *pending]
    if "tokenise" in pending and not request.has_corpus:
        check_unchanged(record.job(root, "tokenise").inputs, again=bool(found["tokenise"]))
    if "tokenise" in pending and record.versions != (now := installed_versions(record.settings)):
        # Tokens from other versions must not be mixed in, so all starts afresh.
        return make_plan(request, replace(record, versions=now))
    for stage in _needed(request.stages):
        if stage not in request.stages and not found[stage]:
            raise too_early(request, stage)
    adopted = [folder for folder in found.values() if folder and folder.parent != root]
    folders = ((root / record.folders[stage], found[stage]) for stage in pending)
    reopened = [folder for folder, sound in folders if sound or _is_damaged(folder)]
    return Plan(root, record, [record.job(root, stage) for stage in pending], adopted, reopened)


def _is_damaged(folder: Path) -> bool:
    """Looks again, since another task may have finished the stage just now."""
    return directory.is_closed(folder) and not damage.is_sound(folder)


def _tokenise_again(request: Request, pending: list[str]) -> list[str]:
    """What to add to the pending stages after `clean --tokens`."""
    readers = [stage for stage in pending if stage in _TOKEN_READERS]
    if "tokenise" in request.stages:
        return ["tokenise"] if readers or request.has_corpus or request.stage else []
    if readers:
        raise InputError(
            f"The {readers[0]} stage needs the tokens, which `phrasespace clean --tokens` removed. "
            f"Make them again first: python -m pipeline.tokenise -o {request.out}"
        )
    return []


def _needed(stages: tuple[str, ...]) -> list[str]:
    needed = set(stages)
    for stage in reversed(STAGES):
        if stage in needed:
            needed.update(load_stage(stage).needs)
    return [stage for stage in STAGES if stage in needed]
