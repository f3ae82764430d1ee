"""What a user can say about the inputs."""

from dataclasses import dataclass

from corpora.errors import InputError
from corpora.files.text import codec_name

LINE_MEANINGS = ("paragraph", "sentence", "wrapped")
ERROR_POLICIES = ("stop", "skip")
FORMAT_NAMES = (
    "text",
    "json",
    "jsonl",
    "csv",
    "tsv",
    "conllu",
    "mediawiki",
    "wikiextractor",
    "cirrus",
    "parquet",
)


@dataclass(frozen=True)
class ReadOptions:
    text_fields: tuple[str, ...] = ()
    lines: str = "paragraph"
    encoding: str | None = None
    on_error: str = "stop"
    pretokenised: bool = False
    format: str | None = None

    def __post_init__(self) -> None:
        for flag, value, choices in (
            ("--lines", self.lines, LINE_MEANINGS),
            ("--on-error", self.on_error, ERROR_POLICIES),
            ("--format", self.format or "text", FORMAT_NAMES),
        ):
            if value not in choices:
                raise InputError(f"{flag} cannot be {value!r}. Choose from {', '.join(choices)}.")
        if self.encoding:
            codec_name(self.encoding)

    @property
    def lines_are_sentences(self) -> bool:
        return self.pretokenised or self.lines == "sentence"

    @property
    def lines_are_wrapped(self) -> bool:
        return self.lines == "wrapped" and not self.pretokenised
