"""From a request to the record of a build that can start."""

from pathlib import Path

from corpora.errors import InputError, MissingFileError
from corpora.readers import find_inputs
from pipeline.engine import directory
from pipeline.engine.inputs import check_unchanged, gather_inputs
from pipeline.engine.record import BuildRecord, load_stage, read_record
from pipeline.engine.request import Request
from pipeline.engine.sample import SAMPLE_SETTINGS, sample_path
from pipeline.settings import resolve_settings
from pipeline.settings.catalogue import STAGES
from vectors.store.manifest import MANIFEST, read_own_json


def prepare(request: Request) -> BuildRecord:
    """Settle the inputs and settings, and save them. A refused request changes nothing.

    A command that names a corpus stands alone. One that names none, or runs a later stage, goes
    on from the directory's last build; with --from, from that space's.
    """
    root, source = request.root, request.options.source
    directory.check_ours(request.out)
    last = read_record(root) or published_record(root)
    stands_alone = request.has_corpus and request.stages[0] == "tokenise"
    base = _source_record(Path(source)) if source else None if stands_alone else last
    given = {**(base.given if base else {}), **request.given}
    paths = find_inputs(request.inputs, exclude=root)
    if base is None and request.stages[0] != "tokenise":
        raise _too_early(request, "tokenise")
    if base is None and not request.has_corpus:
        given, paths = {**SAMPLE_SETTINGS, **given}, [sample_path()]
    resolve_settings(given)

    directory.claim(root)
    if base is None or request.has_corpus:
        known = [file for record in (last, base) if record for file in record.inputs]
        record = BuildRecord(given, gather_inputs(paths, request.texts, root, known))
    else:
        record = BuildRecord(given, base.inputs)
    if source:
        _adopt_stages(Path(source), root, record)
    _check_needs(request, record)
    if last is None or last.inputs != record.inputs:
        _drop_half_tokenised(root, record)
    record.save(root)
    return record


def published_record(root: Path) -> BuildRecord | None:
    """The request that the finished space came from."""
    path = root / MANIFEST
    return BuildRecord.from_json(read_own_json(path)["build"]) if path.is_file() else None


def _source_record(source: Path) -> BuildRecord:
    record = published_record(source) or read_record(source)
    if record is None:
        raise MissingFileError(f"--from {source}: no space was built there. Check the path.")
    return record


def _adopt_stages(source: Path, root: Path, record: BuildRecord) -> None:
    for folder in record.folders.values():
        if not directory.is_finished(root / folder) and directory.is_finished(source / folder):
            directory.adopt(source / folder, root / folder)


def _check_needs(request: Request, record: BuildRecord) -> None:
    def missing(stage: str) -> bool:
        return not directory.is_finished(request.root / record.folders[stage])

    if "tokenise" in request.stages and missing("tokenise"):
        check_unchanged(record.inputs, request.root)
    needed = set(request.stages)
    for stage in reversed(STAGES):
        if stage in needed:
            needed.update(load_stage(stage).needs)
    for stage in STAGES:
        if stage in needed and stage not in request.stages and missing(stage):
            raise _too_early(request, stage)


def _too_early(request: Request, first: str) -> InputError:
    corpus = " INPUT" if first == "tokenise" else ""
    settings = " with these settings" if request.given else ""
    return InputError(
        f"The {request.stage} stage needs the {first} stage, which has not finished in "
        f"{request.out}{settings}. Run it first: python -m pipeline.{first}{corpus} -o {request.out}"
    )


def _drop_half_tokenised(root: Path, record: BuildRecord) -> None:
    """Its plan names the files by paths that may no longer hold."""
    folder = root / record.folders["tokenise"]
    if not directory.is_finished(folder):
        directory.remove(folder)
