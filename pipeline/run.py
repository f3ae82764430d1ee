"""Carry out a request for a build. This is the only file that picks an executor."""

import inspect
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, cast, get_type_hints, overload

from corpora.errors import AnyPath, InputError
from corpora.given import is_table
from corpora.text.splitters import name_own
from pipeline.console import show
from pipeline.engine.directory import check_ours, remove
from pipeline.engine.lock import Lock
from pipeline.engine.plan import Plan, make_plan, settle, with_current_inputs
from pipeline.engine.publish import check_vector_file
from pipeline.engine.record import published_record
from pipeline.engine.summary import summarise, tell
from pipeline.engine.withholding import WITHOUT_TEXT
from pipeline.executors import Executor
from pipeline.executors.dask import DaskExecutor
from pipeline.executors.local import LocalExecutor
from pipeline.executors.slurm.chain import held, log_folders
from pipeline.executors.slurm.submit import SlurmExecutor
from pipeline.options import RunOptions, about, option_name, read_config
from pipeline.request import Request
from pipeline.stages import PIPELINE
from vectors.space import Space

_EXECUTORS: dict[str, type[Executor]] = {
    "local": LocalExecutor,
    "dask": DaskExecutor,
    "slurm": SlurmExecutor,
}


def run_build(request: Request) -> bool:
    """Whether the stages that were asked for are finished."""
    check_ours(request.out)
    request = with_current_inputs(request)
    if request.options.dry_run:
        with tempfile.TemporaryDirectory() as spool_root:
            plan = _plan(request, Path(spool_root))
        lines = "\n".join(_executor(request, plan).preview())
        show(lines or f"Nothing would run: {request.out} holds these stages already.")
        return False
    # Tasks share the directory with those of the same build, so they must know theirs first.
    shared = _plan(request, request.root).record if request.options.by_hand else None
    with held(Lock(request.root, shared.key if shared else None)) as lock:
        plan = make_plan(request, shared) if shared else _plan(request, request.root)
        executor = _executor(request, plan)
        # The logs of earlier jobs may name paths, which the space must not keep.
        for folder in log_folders(request.root) if plan.jobs else ():
            remove(folder)
        is_finished = executor.run(lock)
        if is_finished and request.publishes and (record := published_record(request.root)):
            jobs = [record.job(request.root, job.stage) for job in plan.jobs]
            plan = replace(plan, record=record, jobs=jobs)
        summarise(request, plan, is_finished)
        if is_finished and plan.record.holding.sealed:
            tell(request, WITHOUT_TEXT)
    return is_finished


def _plan(request: Request, spool_root: Path) -> Plan:
    plan = make_plan(request, settle(request, spool_root))
    check_vector_file(request, plan.record)
    return plan


def _executor(request: Request, plan: Plan) -> Executor:
    name = request.options.executor if plan.jobs else None
    return _EXECUTORS[name or "local"](request, plan)


class BuildOptions(TypedDict, total=False):
    """The keywords of `build`, but for those that can stop it early. None means not given."""

    texts: Iterable[str | Mapping[str, Any]] | None
    config: AnyPath | None
    preset: str | None
    format: str | None
    text_fields: str | Sequence[str] | None
    text_field: str | Sequence[str] | None
    metadata: AnyPath | None
    name_fields: str | None
    lines: str | None
    encoding: str | None
    on_error: str | None
    pretokenised: bool | None
    verbatim: bool | None
    templates: AnyPath | Iterable[str] | None
    dedupe: bool | None
    no_text: bool | None
    language: str | None
    splitter: str | None
    tokeniser: Callable[[str], Iterable[str]] | None
    lemmatiser: str | None
    lemmas: AnyPath | Mapping[str, str] | None
    keep_case: bool | None
    pos: bool | None
    stopwords: AnyPath | Iterable[str] | None
    where: str | None
    min_count: int | None
    contexts: int | None
    skip_top: int | None
    stop_contexts: bool | None
    max_n: int | None
    ngram_min_count: int | None
    context_kind: str | None
    window: int | None
    distance_weights: bool | None
    directional: bool | None
    subsample: float | None
    join: str | Sequence[str] | None
    weighting: str | None
    smoothing: float | None
    shift: float | None
    top_contexts: int | None
    projection: str | None
    dim: int | None
    singular_power: float | None
    svd_rounds: int | None
    seed: int | None
    source: AnyPath | None
    jobs: int | None
    memory: int | str | None
    executor: str | None
    quiet: bool | None
    partition: str | None
    time: int | str | None
    cores: int | None
    sbatch: str | Sequence[str] | None
    scheduler: str | None
    tasks: int | None
    export: AnyPath | None
    export_format: str | None
    force: bool | None


@overload
def build(
    paths: AnyPath | Iterable[AnyPath] | None = None,
    out: AnyPath | None = None,
    *,
    until: Literal["export"] | None = None,
    dry_run: Literal[False] | None = None,
    detach: Literal[False] | None = None,
    **settings: Unpack[BuildOptions],
) -> Space: ...


@overload
def build(
    paths: AnyPath | Iterable[AnyPath] | None = None,
    out: AnyPath | None = None,
    *,
    until: str | None = None,
    dry_run: bool | None = None,
    detach: bool | None = None,
    **settings: Unpack[BuildOptions],
) -> Space | None: ...


def build(
    paths: AnyPath | Iterable[AnyPath] | None = None,
    out: AnyPath | None = None,
    *,
    until: str | None = None,
    dry_run: bool | None = None,
    detach: bool | None = None,
    **settings: Unpack[BuildOptions],
) -> Space | None:
    """Build a space, or go on with the build that was begun in `out`.

    The result is None only if `until`, `dry_run` or `detach` stops it early. What a user can mend
    raises `PhrasespaceError`. The summary goes to the logger "phrasespace", at the level INFO.

    Example:
        >>> space = build("enwiki.xml.bz2", "wiki", preset="best", min_count=10)
        >>> wider = build(source="wiki", out="wider", window=10)

    Args:
        paths: the corpus's files, folders, globs or names such as "wikipedia:de"; by default the
            last build's, or a sample. Or a table, as for `texts`
        out: the space's directory, by default "space"
        texts: any iterable of strings, or of dicts with "text" and other fields, in place of files;
            or a DataFrame or a dict of columns, in which `text_field` names the text
        tokeniser: your own function from a sentence to its words. Queries then need it too
        config: a TOML file of settings, which the keywords overrule
    """
    given: dict[str, Any] = {"until": until, "dry_run": dry_run, "detach": detach, **settings}
    texts, config = given.pop("texts", None), given.pop("config", None)
    if tokeniser := given.pop("tokeniser", None) or given.pop("tokenizer", None):
        given["splitter"] = name_own(tokeniser)
    arguments = read_config(config) if config else {}
    arguments.update({option_name(key): value for key, value in given.items() if value is not None})
    if is_table(paths) and texts is None:
        paths, texts = None, cast(Any, paths)
    if paths is not None:
        arguments["inputs"] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        if not arguments["inputs"]:
            raise InputError("The list of input files is empty. Name at least one.")
    if out is not None:
        arguments["out"] = out
    request = Request.of({**arguments, "texts": texts})
    if tokeniser and not request.options.dry_run:
        # Only this process has the function.
        here = RunOptions(
            request.options.source, request.options.metadata, PIPELINE[0].name, jobs=1, quiet=True
        )
        run_build(replace(request, options=here))
        later = replace(request.options, source=str(request.out), metadata=None)
        request = replace(request, inputs=(), texts=None, options=later)
    is_finished = run_build(request)
    return Space.load(request.out) if is_finished and request.publishes else None


def _spell_out(function: Any) -> None:
    """Let `help` and notebooks show each option by name, with the meaning that its flag has."""
    signature = inspect.signature(function)
    named = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in get_type_hints(BuildOptions).items()
    ]
    parameters = [*list(signature.parameters.values())[:-1], *named]
    function.__signature__ = signature.replace(parameters=parameters)
    abouts = (
        f"    {p.name}: {about(option_name(p.name))}"
        for p in parameters[2:]
        if p.name not in ("texts", "config", "tokeniser")
    )
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", *abouts])


_spell_out(build)
