"""A build from a space of release 2c2496a names its stage folders as that release did.

A renamed folder makes every user count again. So a new setting must stay out of a fingerprint
while it has its default. And a folder with an old name must hold the old numbers.
"""

import shutil

import pytest

from phrasespace import Space, build
from pipeline.cli import main
from tests.release import replay

pytestmark = pytest.mark.usefixtures("released")


@pytest.mark.parametrize(
    "source, settings, folders, answers",
    [
        pytest.param(*case, id=" ".join([case[0], *replay.as_flags(case[1])]))
        for case in replay.recorded("derived")
    ],
)
def test_folders_keep_their_names_and_numbers(source, settings, folders, answers, tmp_path):
    out, config = tmp_path / "space", tmp_path / "settings.toml"
    build(source=source, out=out, jobs=1, quiet=True, **settings)
    assert replay.stage_folders(out) == folders
    if answers:
        replay.assert_answers(Space.load(out), answers)

    # Flags and a TOML file mean the same, so they add no folder.
    config.write_text(replay.as_toml(settings))
    shutil.copy("stop.txt", tmp_path)
    for given in (replay.as_flags(settings), ["--config", str(config)]):
        assert main(["build", "--from", source, "-o", str(out), "--quiet", "--jobs=1", *given]) == 0
        assert replay.stage_folders(out) == folders
