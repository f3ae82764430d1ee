"""From a request to a plan: the inputs and settings, and which stages must run."""

import glob
import os
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from msgspec import structs

from corpora.errors import InputError, MissingFileError
from corpora.log import log
from corpora.readers.inputs import find_inputs, folders_within, names_wikipedia
from corpora.search.conditions import implies, parse_condition
from corpora.search.veiling import is_veiled, veiled_like
from corpora.store.arrays import StageFiles
from corpora.store.layout import require_no_links
from corpora.store.tokens import STREAM_STEP
from corpora.wikipedia import Name
from pipeline.engine import directory
from pipeline.engine.directory import Look, State, state_of
from pipeline.engine.lock import Lock, turn
from pipeline.engine.publish import check_vector_file
from pipeline.engine.record import (
    BuildRecord,
    begun_by_another_release,
    last_record,
    published_record,
    saved_record,
    unfinished_record,
)
from pipeline.engine.revising import revisable, revising_record
from pipeline.engine.sample import find_sample
from pipeline.options import overruled, resolve_settings
from pipeline.request import Request
from pipeline.stages import PIPELINE
from pipeline.stages.base import Job, Stage
from pipeline.stages.sources import (
    are_as_described,
    check_unchanged,
    gather_inputs,
    installed_versions,
    text_rules,
    with_metadata,
)
from vectors.store.manifest import Holding, InputFile
from vectors.store.migrate import hides_documents, open_corpus


def with_current_inputs(request: Request) -> Request:
    """A command that names no corpus must not pass over a change in the last build's.

    A space may be a stranger's, so its paths are followed only where it was built.
    """
    options, root = request.options, request.root
    goes_on = not (request.has_corpus or request.revises or options.source or options.by_hand)
    last = last_record(root) if goes_on and request.stages[0].reads_inputs else None
    if last is None or not last.named:
        return request
    present = [
        each for each in last.named if os.path.exists(each) or glob.glob(each, recursive=True)
    ]
    if not present:
        if not options.quiet:
            log.info("The inputs are gone, so this goes on from the stored corpus.")
        return request
    paths: list[str] = []
    with suppress(InputError):
        paths = find_inputs(present, exclude=root)
    if tables := [file.path for file in last.inputs if file.is_metadata]:
        paths = [path for path in paths if os.path.realpath(path) != tables[0]] + tables
        request = replace(request, options=replace(options, metadata=options.metadata or tables[0]))
    is_renamed = len(paths) > 1 and any(
        not Path(path).as_posix().endswith("/" + Path(file.folder, Path(file.path).name).as_posix())
        for path, file in zip(paths, last.inputs, strict=False)
        if file.path
    )
    if are_as_described(paths, last.inputs) and not is_renamed:
        return request
    if paths and len(present) == len(last.named) and last.home == root.stat().st_ino:
        log.info("The inputs have changed since the last build, so they are read again.")
        return replace(request, inputs=last.named, given=overruled(last.given, request.given))
    out = shlex.quote(str(request.out))
    raise InputError(
        f"The inputs of {request.out} have changed since it was built, at {last.named[0]}"
        f"{' or beyond' * (len(last.named) > 1)}. To read them again with the same settings, name "
        f"them: phrasespace build INPUT --from {out} -o {out}. To go on from the stored corpus, "
        f"add only --from {out}."
    )


def settle(request: Request, spool_root: Path) -> BuildRecord:
    """The inputs and settings. What can be read only once is copied to `spool_root`.

    A command that names a corpus stands alone. One that names none, or runs a later stage, goes
    on from the directory's last build; with --from, from that space's.
    """
    root, source = request.root, request.options.source
    local = [each for each in request.inputs if not names_wikipedia(each)]
    paths = find_inputs(local, exclude=root)
    if request.revises:
        revisable(request.out)  # before any download
        inputs = _gathered(request, paths, spool_root, None) if request.has_corpus else ()
        return revising_record(request, inputs)
    last = last_record(root)
    stands_alone = request.has_corpus and request.stages[0].reads_inputs
    base = _source_record(Path(source)) if source else None if stands_alone else last
    given = overruled(base.given if base else {}, request.given)
    if base is None and not request.stages[0].reads_inputs:
        raise _too_early(request, PIPELINE[0])
    if base is None and not request.has_corpus:
        sample, path = find_sample()
        given, paths = {**sample.settings, **given}, [path]
    settings = resolve_settings(given)
    if base is not None and not request.has_corpus:
        inputs = with_metadata(base.inputs, request.options.metadata, base.inputs)
        return _going_on(request, replace(base, given=given, inputs=inputs), base)
    if request.stages[0].reads_inputs:  # before the hours that a download takes
        wikis = (Name.parse(each).code for each in request.inputs if each not in local)
        if language := settings.language or next(wikis, None):
            text_rules(settings, language)
    # A thousand tasks must not each read the whole corpus, merely to know it again.
    trusted = last.inputs if last and request.options.by_hand else ()
    inputs = _gathered(request, paths, spool_root, base, trusted)
    record = BuildRecord(given, inputs, base.versions if base else installed_versions(settings))
    if (
        local
        and len(local) == len(request.inputs)
        and all(os.path.isabs(file.path) for file in inputs)
    ):
        named = tuple(os.path.abspath(os.path.expanduser(each)) for each in local)
        record = replace(record, named=named, home=root.stat().st_ino if root.exists() else 0)
    if base and [file.checksum for file in base.inputs] == [file.checksum for file in inputs]:
        record = replace(record, sized=base.sized)
    record = _going_on(request, record, base or last)
    # A task that repeats an unfinished build's inputs need not repeat its settings.
    unfinished = request.options.by_hand and not request.given and unfinished_record(root)
    return unfinished if unfinished and unfinished.files == record.files else record


def _gathered(
    request: Request,
    paths: list[str],
    spool_root: Path,
    base: BuildRecord | None,
    trusted: tuple[InputFile, ...] = (),
) -> tuple[InputFile, ...]:
    """The files at the `paths`, with what must be downloaded or spooled, and the metadata."""
    local = [each for each in request.inputs if not names_wikipedia(each)]
    downloaded: list[InputFile] = []
    if len(local) < len(request.inputs):
        paths, downloaded = _download(request, base)
    inputs = gather_inputs(paths, request.texts, spool_root, trusted, downloaded)
    folders = folders_within(local, [file.path for file in inputs])
    inputs = tuple(
        structs.replace(file, folder=folder) for file, folder in zip(inputs, folders, strict=True)
    )
    return with_metadata(inputs, request.options.metadata, base.inputs if base else ())


def _going_on(request: Request, record: BuildRecord, earlier: BuildRecord | None) -> BuildRecord:
    """With the `earlier` build's folders, if its corpus holds all that is asked for."""
    fresh = replace(record, holding=Holding(), reused={})
    if earlier is None or fresh.folders[PIPELINE[0].name] not in earlier.reused:
        return fresh
    record = replace(record, holding=earlier.holding, reused=earlier.reused)
    held, asked = earlier.holding.where, record.given.get("where") or ""
    place = Path(request.options.source or request.out)
    if not held or (asked and _narrows(asked, held, earlier.job(place, PIPELINE[0].name))):
        return record
    if request.has_corpus and request.stages[0].reads_inputs:
        return record.afresh()
    narrower = f" To choose among those, give --where {shlex.quote(f'({held}) and ({asked})')}."
    raise InputError(
        f"{place} holds only the documents that meet {held!r}, and --where {asked[:200]!r} asks "
        "for others too. Build from the inputs, or --from a space of all the documents."
        f"{narrower * bool(asked)}"
    )


def _narrows(asked: str, held: str, job: Job) -> bool:
    if (asked := veiled_like(asked, held)) == held:
        return True
    types = open_corpus(StageFiles(job.folder())).documents.field_types
    return implies(parse_condition(asked), parse_condition(held), types)


def _download(request: Request, base: BuildRecord | None) -> tuple[list[str], list[InputFile]]:
    """A later stage reads what was tokenised, whatever run has appeared since."""
    from pipeline.engine.downloads import Downloads

    check_vector_file(request, BuildRecord({}, ()))  # before the hours that a download takes
    options = request.options
    downloads = Downloads(
        options.quiet,
        options.dry_run,
        base=None if request.stages[0].reads_inputs else base,
        shared=request.root if options.by_hand else None,
    )
    return downloads.find_inputs(request.inputs, exclude=request.root)


def _too_early(request: Request, first: Stage) -> InputError:
    corpus = " INPUT" if first.reads_inputs else ""
    settings = " with these settings" if request.given else ""
    return InputError(
        f"The {request.stage} stage needs the {first.name} stage, which has not finished in "
        f"{request.out}{settings}. Run it first: "
        f"python -m pipeline.{first.name}{corpus} -o {request.out}"
    )


def _source_record(source: Path) -> BuildRecord:
    require_no_links(source)
    record = published_record(source) or saved_record(source)
    if record is None:
        raise MissingFileError(f"--from {source}: no space was built there. Check the path.")
    return record


@dataclass(frozen=True)
class Plan:
    """`jobs` are the stages to run; `adopted` are the folders to take from another space."""

    root: Path
    record: BuildRecord
    jobs: list[Job]
    adopted: list[Path]
    reopened: list[Path]

    def begin(self, request: Request, lock: Lock) -> None:
        """Make the directory ready for the jobs. Of several tasks, the first does it for all."""
        if lock.is_alone:
            self._apply()
            return
        saved = saved_record(self.root)
        is_ready = saved and saved.key == self.record.key and not (self.adopted or self.reopened)
        if not is_ready or begun_by_another_release(self.root):
            with turn(lock):
                make_plan(request, self.record)._apply()

    def _apply(self) -> None:
        for folder in self.adopted:
            directory.adopt(folder, self.root / folder.name)
        for folder in self.reopened:
            directory.reopen(folder)
        last = saved_record(self.root)
        if last is None or last.files != self.record.files:
            self._drop_half_read()
        if last and begun_by_another_release(self.root):
            # Releases agree on the files that a stage keeps, but not on its scratch.
            for record, stage in product((last, self.record), PIPELINE):
                directory.drop_scratch(record.job(self.root, stage.name))
        self.record.save(self.root)

    def _drop_half_read(self) -> None:
        """A stage that reads the inputs has planned by paths that may no longer hold."""
        published = published_record(self.root)
        for stage in (stage for stage in PIPELINE if stage.reads_inputs):
            job = self.record.job(self.root, stage.name)
            if state_of(job.folder(), Look.NAMES) is State.OPEN:
                in_use = published and published.folders[stage.name] == job.folder().name
                directory.remove(job.output("plan") if in_use else job.folder())


def make_plan(request: Request, record: BuildRecord) -> Plan:
    """Changes nothing, and refuses a stage that lacks what it reads."""
    root, source = request.root, request.options.source
    places = [root, Path(source)] if source else [root]
    found = {stage: _find(record.folders[stage.name], places) for stage in PIPELINE}
    usable = [stage for stage, (_, state) in found.items() if state is State.FINISHED]
    pending = [stage for stage in request.stages if stage not in usable]
    corpus, chosen = (found[stage][0] for stage in PIPELINE[:2])
    may_read = request.has_corpus and request.stages[0].reads_inputs
    if PIPELINE[0] in usable and not (corpus / STREAM_STEP).exists():
        if may_read and (pending or not record.settings.no_text):
            return make_plan(request, record.afresh())
        # Its counts are no longer those that its vectors came from, so nothing can be mended.
        if any(stage.reads_tokens or found[stage][1] is State.DAMAGED for stage in pending):
            raise InputError(
                f"The {pending[0].name} stage needs the tokens, which were removed from "
                f"{corpus.parent} with its text. Build it again, and name its inputs."
            )
    elif hides_documents(chosen) and PIPELINE[1] in request.stages:
        others = {stage: name for stage, name in record.folders.items() if name != chosen.name}
        return make_plan(request, record.placed(others))
    if pending and pending[0].reads_inputs:
        if not request.has_corpus:
            check_unchanged(record.job(root, pending[0].name).inputs)
        if is_veiled(record.given.get("where") or ""):
            raise InputError(
                "The inputs must be read again, but the space does not keep what --where left "
                "out. Give the condition again."
            )
        # Tokens from other versions, or of fewer documents, must not be mixed in.
        if record.afresh().folders != record.folders:
            return make_plan(request, record.afresh())
    for stage in _needed(request.stages):
        if stage not in request.stages and stage not in usable:
            raise _too_early(request, stage)
    adopted = [found[stage][0] for stage in usable if found[stage][0].parent != root]
    joining = record.revision.corpora[1:] if record.revision else ()
    for place, pair in zip(request.joined, joining, strict=False):
        adopted += [place / name for name in pair if not (root / name).exists()]
    closed = (stage for stage in pending if found[stage][1] is not State.OPEN)
    reopened = [root / record.folders[stage.name] for stage in closed]
    jobs = [record.job(root, stage.name) for stage in pending]
    return Plan(root, record, jobs, adopted, reopened)


def _find(name: str, places: list[Path]) -> tuple[Path, State]:
    """A stage's folder in the first place where it is usable, or else in the first place."""
    found = []
    for folder in (place / name for place in places):
        found.append((folder, state_of(folder, Look.CONTENTS)))
        if found[-1][1] is State.FINISHED:
            return found[-1]
    return found[0]


def _needed(stages: list[Stage]) -> list[Stage]:
    needed = {stage.name for stage in stages}
    for stage in reversed(PIPELINE):
        if stage.name in needed:
            needed.update(stage.needs)
    return [stage for stage in PIPELINE if stage.name in needed]
