"""Divide the inputs into shards, and settle the rules that their text is read by."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from corpora.errors import InputError
from corpora.readers import ReadOptions, plan_shards
from corpora.text import TextRules, stop_words
from corpora.text.languages import WITHOUT_SPACES, language_code
from corpora.text.lemmas import require_lemmatiser
from pipeline.engine.requests.inputs import installed_versions, unchanging
from pipeline.engine.stage import Job, Result
from pipeline.settings import Settings


def plan(job: Job, index: int, out: Path) -> Result:
    options = read_options(job.settings)
    if job.settings.language:  # refuse before any input is unpacked
        _rules(job.settings, job.settings.language)
    with unchanging(job.inputs):
        planned = plan_shards([file.path for file in job.inputs], options, out, job.cores)
    rules = _rules(job.settings, job.settings.language or planned.language or "en")
    return {"rules": asdict(rules), "shards": planned.shards}


def read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(
        text_fields=tuple(settings.text_fields),
        lines=settings.lines,
        encoding=settings.encoding,
        on_error=settings.on_error,
        pretokenised=settings.pretokenised,
        format=settings.format,
    )


def planned_rules(job: Job) -> TextRules:
    """For a unit that applies them, which may run days later or on another host."""
    for name, found in installed_versions(job.settings).items():
        if found != (wanted := job.versions.get(name)):
            raise InputError(
                f"This build was begun with {name} {wanted}, but a worker has {found}. Install one "
                "version on every machine, then run the same command again."
            )
    return TextRules(**job.result("plan")["rules"])


def shard_count(job: Job) -> int:
    return len(job.result("plan")["shards"])


def _rules(settings: Settings, language: str) -> TextRules:
    code = language_code(language)
    if code in WITHOUT_SPACES and not settings.pretokenised:
        raise InputError(
            f"The language {code!r} is written without spaces, so its words cannot be found here. "
            "Split the text with a word segmenter (`phrasespace extract` gives a dump's prose), "
            "save one sentence a line with spaces between the words, and use --pretokenised."
        )
    rules = TextRules(code, settings.lemmatiser, settings.keep_case, settings.pretokenised)
    checks: list[Callable[[], object]] = [partial(require_lemmatiser, rules)]
    if settings.stopwords is None:  # wanted only by the next stage, but that may be hours away
        checks.append(partial(stop_words, code))
    problems = []
    for check in checks:
        try:
            check()
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError(" ".join(problems))
    return rules
