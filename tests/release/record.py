"""Make 2c2496a.zip and 2c2496a.json from what that release does.

    git worktree add ../release 2c2496a
    python tests/release/record.py ../release

Run it only to add questions. An answer that the release gave never changes.
"""

import argparse
import contextlib
import inspect
import json
import os
import pickle
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import questions
import replay

# A good value for each option that has no choices, and would not take 2.
VALUES = {
    **dict.fromkeys(("subsample", "smoothing", "singular_power", "sample"), 0.5),
    **dict.fromkeys(("method", "methods"), "sum"),
    **dict.fromkeys(("out", "export", "config", "data", "keys", "queries", "pairs"), "name"),
    **dict.fromkeys(("gold", "baselines", "sentence_model", "scheduler", "partition"), "name"),
    "text_fields": "text",
    "encoding": "utf-8",
    "language": "en",
    "stopwords": "none",
    "join": "window=2",
    "source": "paper",
    "memory": "4G",
    "sbatch": "account=nlp",
    "task": 0,
    "columns": "1,2",
    "datasets": "words",
    "views": "weighted",
    "models": "skip-gram",
    "vectors": "name=file",
}


def values_of(action):
    if action.choices:
        return list(action.choices)
    if "|" in (action.metavar or "") and action.dest != "stopwords":
        return action.metavar.split("|")
    return [VALUES.get(action.dest, 2)]


def parser_of(command):
    from pipeline.cli import main

    spy = mock.patch.object(
        argparse.ArgumentParser, "parse_intermixed_args", autospec=True, side_effect=SystemExit
    )
    with spy as parse, contextlib.suppress(SystemExit):
        main([command])
    return parse.call_args.args[0]


def command_line(command):
    """The fewest arguments that it needs, and all that may be added to them."""
    needs, takes = [], []
    for action in parser_of(command)._actions:
        if not action.option_strings:
            needs += ["name"] * {None: 1, "+": 1, "*": 0, "?": 0}.get(action.nargs, action.nargs)
            takes += {"+": ["more more"], "*": ["more more"], "?": ["more"]}.get(action.nargs, [])
        elif action.nargs == 0:
            takes += [] if action.dest == "help" else action.option_strings
        else:
            given = [f"{flag} {x}" for flag in action.option_strings for x in values_of(action)]
            takes += given
            needs += given[0].split() if action.required else []
    return {"needs": needs, "takes": takes}


def build_options():
    """Each spelling of each option, with its values."""
    from pipeline.settings.resolving import _SPELLINGS

    actions = {action.dest: action for action in parser_of("build")._actions}
    return {
        spelling: [True, False] if actions[name].nargs == 0 else values_of(actions[name])
        for spelling, name in _SPELLINGS.items()
    }


def signatures():
    from phrasespace import SentenceVectors, Space, build

    found = {"build": build, "SentenceVectors": SentenceVectors}
    for owner in (Space, SentenceVectors):
        names = [name for name in dir(owner) if not name.startswith(("_", "get_meta"))]
        found |= {f"{owner.__name__}.{name}": getattr(owner, name) for name in names}
    described = {}
    for name, member in found.items():
        if callable(member):
            every = inspect.signature(member).parameters.values()
            named = [each for each in every if each.kind != each.VAR_KEYWORD]
            described[name] = {
                "positional": [p.name for p in named if p.kind == p.POSITIONAL_OR_KEYWORD],
                "keyword": [p.name for p in named if p.kind == p.KEYWORD_ONLY],
                "required": [p.name for p in named if p.default is p.empty],
            }
    return described


def answered(space, asked):
    return [[*question, replay.ask(space, *question)] for question in asked]


def save(name, value):
    rounded = json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.7g}"))
    Path(f"{name}.json").write_text(json.dumps(rounded), encoding="utf-8")


def record_spaces():
    from phrasespace import Space, build

    Path("corpus.txt").write_text(questions.corpus(), encoding="utf-8")
    build("corpus.txt", "tokens", until="tokenise", jobs=1, quiet=True)
    answers = {}
    for name, settings in questions.SPACES.items():
        space = build("corpus.txt", name, jobs=1, quiet=True, **settings)
        answers[name] = answered(space, questions.of_any_space(space.keys))
    # The spaces must do without their input.
    Path("corpus.txt").rename("moved.txt")
    for name in ("paper", "best"):
        space = Space.load(name)
        answers[name] += answered(space, questions.of_a_preset())
        space.export(f"{name}.npz", among="all")
        answers[f"{name}.npz"] = answered(Space.load(f"{name}.npz"), questions.by_named_methods())
    save("answers", answers)


def save_pickle(name, value):
    """With a relative path. The release stores an absolute one, which no other machine has."""
    here = os.getcwd() + os.sep

    def relative(path):
        return str(path).removeprefix(here)

    with open(f"{name}.pickle", "wb") as file, mock.patch("os.path.abspath", relative):
        pickler = pickle.Pickler(file)
        pickler.dispatch_table = {type(Path()): lambda path: (Path, (relative(path),))}
        pickler.dump(value)


def record_pickles():
    from phrasespace import SentenceVectors, Space

    features = {}
    for name, (path, is_loaded, parameters) in questions.MODELS.items():
        model = SentenceVectors(Space.load(path) if is_loaded else path, **parameters).fit()
        asked = [questions.call("transform", questions.TEXTS), questions.call("method_")]
        features[name] = answered(model, [*asked, questions.call("get_feature_names_out")])
        save_pickle(name, model)
    save_pickle("loaded", Space.load("best"))
    save("features", features)


def record_derived():
    from phrasespace import build

    derived = []
    for source, settings in questions.DERIVED:
        space = build(out="derived", source=source, jobs=1, quiet=True, **settings)
        answers = answered(space, questions.OF_DERIVED) if space else []
        derived.append([source, settings, replay.stage_folders("derived"), answers])
        shutil.rmtree("derived")
    save("derived", derived)


def record_commands():
    """Returns the keys of the commands whose values are not kept."""
    before = set(Path().iterdir())
    valued = [line for name in ("paper", "best") for line in questions.valued_commands(name)]
    results = [[line, replay.result_of(line)] for line in valued]
    keys = {
        " ".join(line): sorted(replay.key_paths(replay.result_of(line)))
        for line in questions.KEYED_COMMANDS
    }
    for written in set(Path().iterdir()) - before:
        written.unlink()
    save("results", results)
    return keys


def main(checkout):
    sys.path.insert(0, str(checkout))
    import phrasespace
    from pipeline.cli import COMMANDS

    assert Path(phrasespace.__file__).parent == checkout
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, text in questions.FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        record_spaces()
        record_pickles()
        record_derived()
        interface = {
            "signatures": signatures(),
            "commands": {name: command_line(name) for group in COMMANDS.values() for name in group},
            "build": build_options(),
            "keys": record_commands(),
        }
        with zipfile.ZipFile(replay.ARCHIVE, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for path in sorted(filter(Path.is_file, Path().rglob("*"))):
                archive.write(path)
    # One list a line.
    text = re.sub(r"\n {4}\s*|\n {3}(?=\])", "", json.dumps(interface, indent=1))
    replay.INTERFACE.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
