"""From a request to the record of a build."""

from pathlib import Path

from corpora.errors import InputError, MissingFileError
from corpora.readers import find_inputs
from pipeline.engine.requests.inputs import gather_inputs, installed_versions
from pipeline.engine.requests.record import (
    BuildRecord,
    last_record,
    published_record,
    read_record,
    unfinished_record,
)
from pipeline.engine.requests.request import Request
from pipeline.engine.requests.sample import find_sample
from pipeline.settings import resolve_settings
from vectors.store.layout import require_no_links


def settle(request: Request, spool_root: Path) -> BuildRecord:
    """The inputs and settings. What can be read only once is copied to `spool_root`.

    A command that names a corpus stands alone. One that names none, or runs a later stage, goes
    on from the directory's last build; with --from, from that space's.
    """
    root, source = request.root, request.options.source
    last = last_record(root)
    stands_alone = request.has_corpus and request.stages[0] == "tokenise"
    base = _source_record(Path(source)) if source else None if stands_alone else last
    given = {**(base.given if base else {}), **request.given}
    paths = find_inputs(request.inputs, exclude=root)
    if base is None and request.stages[0] != "tokenise":
        raise too_early(request, "tokenise")
    if base is None and not request.has_corpus:
        sample, path = find_sample()
        given, paths = {**sample.settings, **given}, [path]
    settings = resolve_settings(given)
    if base is not None and not request.has_corpus:
        return BuildRecord(given, base.inputs, base.versions)
    # A thousand tasks must not each read the whole corpus, merely to know it again.
    trusted = last.inputs if last and request.options.by_hand else ()
    inputs = gather_inputs(paths, request.texts, spool_root, trusted)
    record = BuildRecord(given, inputs, base.versions if base else installed_versions(settings))
    # A task that repeats an unfinished build's inputs need not repeat its settings.
    unfinished = request.options.by_hand and not request.given and unfinished_record(root)
    return unfinished if unfinished and unfinished.files == record.files else record


def too_early(request: Request, first: str) -> InputError:
    corpus = " INPUT" if first == "tokenise" else ""
    settings = " with these settings" if request.given else ""
    return InputError(
        f"The {request.stage} stage needs the {first} stage, which has not finished in "
        f"{request.out}{settings}. Run it first: "
        f"python -m pipeline.{first}{corpus} -o {request.out}"
    )


def _source_record(source: Path) -> BuildRecord:
    require_no_links(source)
    record = published_record(source) or read_record(source)
    if record is None:
        raise MissingFileError(f"--from {source}: no space was built there. Check the path.")
    return record
