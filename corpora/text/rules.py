"""All that decides how a text becomes lemmas."""

from dataclasses import dataclass

TOKENISER_VERSION = 1
MAX_SENTENCE_TOKENS = 1000
LEMMATISERS = ("simplemma", "wordnet", "snowball", "none")


@dataclass(frozen=True)
class TextRules:
    """A space keeps its rules, so that new text is treated as its corpus was."""

    language: str = "en"
    lemmatiser: str = "simplemma"
    keep_case: bool = False
    pretokenised: bool = False
    version: int = TOKENISER_VERSION

    @property
    def folds_case(self) -> bool:
        return not (self.keep_case or self.pretokenised)
