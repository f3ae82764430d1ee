import pytest

from corpora.errors import InputError
from pipeline.options import split_options


def sbatch(given):
    return split_options({"executor": "slurm", "sbatch": given})[1].sbatch


@pytest.mark.parametrize(
    "given, expected",
    [
        ("account=nlp", ("account=nlp",)),
        (["--qos=long", "exclusive"], ("qos=long", "exclusive")),
        ("--account nlp --comment='a b'", ("account=nlp", "comment=a b")),
        ("comment=$(a); b", ("comment=$(a); b",)),
    ],
)
def test_extra_options_as_people_write_them(given, expected):
    assert sbatch(given) == expected


@pytest.mark.parametrize(
    "given", ["-A nlp", "comment=a\nb", "a b=c", "array=0-9", "job=x", "--x='", ""]
)
def test_extra_options_that_would_break_the_job_file(given):
    with pytest.raises(InputError, match="--sbatch"):
        sbatch(given)


@pytest.mark.parametrize("name, value", [("partition", "a\nb"), ("time", "4 hours")])
def test_other_values_that_would(name, value):
    with pytest.raises(InputError, match=f"--{name} must be"):
        split_options({"executor": "slurm", name: value})
