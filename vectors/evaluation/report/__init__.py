"""The report that sets a space's figures beside those of the two papers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corpora.datasets import load_all
from corpora.errors import AnyPath, InputError
from corpora.files import new_file
from corpora.given import require_count
from corpora.log import log
from corpora.printable import one_line
from corpora.store.layout import require_harmless
from vectors.evaluation.baselines import MODELS, baseline_path
from vectors.evaluation.report.experiments import measure
from vectors.evaluation.report.mu_claims import MU
from vectors.evaluation.report.papers import CLIPPED, OWN, SETS
from vectors.evaluation.report.polajnar_claims import POLAJNAR
from vectors.evaluation.scoring import vector_files
from vectors.evaluation.systems import sentence_model_system
from vectors.space import Space, parts_of

_PAGE, _NUMBERS, _TABLES = "index.html", "results.json", "tables.md"
_FIGURES = ("agreement.svg", "polajnar-figure-*.svg", "mu-figure-*.svg")
PROJECTIONS = 5
_MOST_PROJECTIONS = 100


def reproduce(
    space: Space | AnyPath,
    out: AnyPath,
    *,
    vectors: Mapping[str, Space | AnyPath] | None = None,
    baselines: AnyPath | None = None,
    sentence_model: str | None = None,
    projections: int = PROJECTIONS,
    data: AnyPath | None = None,
    force: bool = False,
) -> list[dict[str, Any]]:
    """Run both papers' experiments, write the report, and return the papers' claims.

    Each claim is a dict of its `paper`, `section`, `statement`, `rule`, `checks` and `verdict`,
    and a `remedy` that says how to get any vectors that it lacks.

    Args:
        space: A space, or its path.
        out: The folder for `index.html`, `results.json`, `tables.md` and `figures/`.
        vectors: Further spaces or paths, by their names in the report. A name with "glove",
            "skip-gram" or "word2vec" in it goes beside that published column, and a space of the
            preset "mitchell-lapata" beside "ML Original".
        baselines: A folder that `baseline` wrote to. Its models are added.
        sentence_model: The name or folder of a sentence-transformers model, as the ceiling.
        projections: How many random projections Conv and pConv are averaged over.
        data: A folder that `fetch_data` filled. Without it, sets are downloaded once.
        force: Replace an earlier report.

    Example:
        >>> claims = reproduce("wiki", "report", vectors={"GloVe": "glove.txt"})
        >>> [claim["statement"] for claim in claims if claim["verdict"] == "holds"]
    """
    require_count("projections", projections, _MOST_PROJECTIONS)
    folder, named = Path(out), _other_vectors(vectors or {}, baselines)
    earlier = [path for pattern in _FIGURES for path in (folder / "figures").glob(pattern)]
    replaced = [folder / _PAGE, folder / _NUMBERS, folder / _TABLES, *earlier]
    _check_folder(folder, replaced, force)
    require_harmless(replaced, vector_files([space, *named.values()]))
    rows, others = parts_of(space), {name: parts_of(each) for name, each in named.items()}
    sets = {pairs.name: pairs for pairs in load_all(SETS, None if data is None else Path(data))}
    ceiling = sentence_model_system(sentence_model) if sentence_model else None
    folder.mkdir(parents=True, exist_ok=True)
    measured = measure(rows, others, ceiling, sets, projections)

    # matplotlib takes a second to import, and a refusal should not wait for it.
    from vectors.evaluation.report.figures import draw
    from vectors.evaluation.report.render import as_html, as_json, as_markdown

    claims, panels = [*POLAJNAR.judge(measured), *MU.judge(measured)], draw(measured)
    files = {
        **{folder / "figures" / f"{panel.name}.svg": panel.svg for panel in panels},
        folder / _NUMBERS: as_json(measured, claims),
        folder / _TABLES: as_markdown(measured, claims),
        folder / _PAGE: as_html(measured, claims, panels),
    }
    for path, content in files.items():
        with new_file(path, force) as file:
            file.write(content)
    for stale in set(earlier) - set(files) if force else ():
        stale.unlink(missing_ok=True)
    log.info(f"Wrote {folder / _PAGE}.")
    return [claim.record() for claim in claims]


def _other_vectors(
    vectors: Mapping[str, Space | AnyPath], baselines: AnyPath | None
) -> dict[str, Space | AnyPath]:
    named: dict[str, Space | AnyPath] = {}
    if baselines:
        paths = {model: baseline_path(baselines, model) for model in MODELS}
        paths["skip-thought-untrained"] = Path(baselines, "skip-thought-untrained.npz")
        named = {model: path for model, path in paths.items() if path.is_file()}
        if not named:
            raise InputError(
                f"{baselines} has no baseline. Train them with `phrasespace baseline SPACE -o DIR`."
            )
    for name, source in vectors.items():
        if one_line(name) in (*named, OWN, CLIPPED):
            raise InputError(f"The name {name!r} is taken. Give each --vectors a name of its own.")
        named[one_line(name)] = source
    return named


def _check_folder(folder: Path, replaced: list[Path], force: bool) -> None:
    """Refuse before the work what would be refused after it."""
    for place in (folder, folder / "figures"):
        if place.exists() and not place.is_dir():
            raise InputError(f"{place} is a file. Name a folder for the report.")
    for path in replaced:
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another folder, or add --force to replace it.")
