"""The record of an `add` or a `remove`, and of the space that it leaves."""

from dataclasses import replace
from pathlib import Path

from corpora.errors import InputError, MissingFileError
from corpora.search.concordance import require_text_of
from corpora.store.corpus import Corpus
from corpora.text.languages import language_name
from pipeline.engine.record import BuildRecord, published_record
from pipeline.request import Request
from pipeline.stages.sources import installed_versions
from vectors.parts import Parts, open_built
from vectors.store.manifest import Holding, InputFile, Revision

# Of `TextRules`, by their flags. Corpora that differ in one of these have other keys for a word.
_ALIKE = {"language": "--language", "keep_case": "--keep-case", "pos": "--pos"}
_ALIKE |= {"lemmatiser": "--lemmatiser", "splitter": "--splitter", "folds_case": "--pretokenised"}


def revisable(path: Path) -> tuple[Parts, Corpus]:
    if not path.is_dir():
        raise MissingFileError(f"{path}: no such space. Build it first, with `phrasespace build`.")
    space = open_built(path)
    require_text_of(corpus := space.require_corpus("Changing a space"), "Changing a space")
    return space, corpus


def revising_record(request: Request, inputs: tuple[InputFile, ...]) -> BuildRecord:
    """With the space's settings. The number of dimensions is fixed, so that its axes can stay."""
    space, corpus = revisable(request.out)
    others = [revisable(path) for path in request.joined]
    for _, other in others:
        _require_alike(corpus, other)
    stages = [each.manifest.stages for each in (space, *dict(others)) if each.manifest]
    corpora = tuple((each["tokenise"], each["vocabulary"]) for each in stages)
    base = published_record(request.root)
    assert base is not None
    given = {name: value for name, value in base.given.items() if name != "where"}
    given |= {"dim": space.settings["dim"], "language": corpus.lexicon.rules.language}
    if request.texts is not None:
        given = {name: it for name, it in given.items() if name not in ("format", "name_fields")}
    given |= request.given
    record = BuildRecord(given, inputs or base.inputs, sized=base.sized)
    record = replace(
        record,
        versions=installed_versions(record.settings) if inputs else base.versions,
        revision=Revision(corpora, bool(inputs), request.removed),
    )
    return record if inputs else record.placed({"tokenise": corpora[0][0]})


def revised_record(root: Path, record: BuildRecord, folders: dict[str, str]) -> BuildRecord:
    """No input can give the space again, so it names none, and its own corpus stands for them."""
    base = published_record(root) or record
    origins = dict.fromkeys(file.origin for file in (*base.inputs, *record.inputs))
    inputs = tuple(InputFile("", 0, 0, folders["tokenise"], origin=it) for it in origins)
    given = {name: record.given[name] for name in ("dim", "language")}
    given |= {name: value for name, value in base.given.items() if name != "where"}
    left = BuildRecord(given, inputs, record.versions, record.sized, holding=Holding())
    return left.placed(record.folders | folders)


def _require_alike(ours: Corpus, theirs: Corpus) -> None:
    for name, flag in _ALIKE.items():
        one, other = (getattr(each.lexicon.rules, name) for each in (ours, theirs))
        if one != other:
            shown = (
                f": {language_name(other)}, not {language_name(one)}" if name == "language" else ""
            )
            raise InputError(
                f"{theirs.name} was built with another {flag} than {ours.name}{shown}. Add its "
                "inputs instead, or build it again with the same setting."
            )
