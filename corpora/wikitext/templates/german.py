"""The inline templates of the German Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import Call, Rule, join, month_name, paragraph, read_date

QUOTATIONS = "Zitat, Zitat-"

_MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
_LANGUAGES = {
    "ar": "arabisch", "cs": "tschechisch", "da": "dänisch", "de": "deutsch", "el": "griechisch",
    "en": "englisch", "es": "spanisch", "fa": "persisch", "fi": "finnisch", "fr": "französisch",
    "grc": "altgriechisch", "he": "hebräisch", "hu": "ungarisch", "it": "italienisch",
    "ja": "japanisch", "ko": "koreanisch", "la": "lateinisch", "nl": "niederländisch",
    "no": "norwegisch", "pl": "polnisch", "pt": "portugiesisch", "ro": "rumänisch",
    "ru": "russisch", "sv": "schwedisch", "tr": "türkisch", "uk": "ukrainisch",
}  # fmt: skip


def _write_date(year: str, month: str, day: str) -> str:
    return join(" ", (day and f"{day.lstrip('0')}.", month_name(month, _MONTHS), year))


def _quotation(call: Call) -> str:
    return join("", map(paragraph, (call.first("text", 1), call["übersetzung"])))


TEMPLATES: dict[str, str | Rule] = {
    QUOTATIONS: _quotation,
    '", "-': "„{text|1}“",
    **{f"{code}S": f"{name}[ {{1}}]" for code, name in _LANGUAGES.items()},
    "Datum": lambda call: _write_date(call[3], call[2], call[1]),
    "FormatDate": lambda call: _write_date(*read_date(call)),
    "Höhe": "{1} m",
    "Bruch": quantities.fraction,
    "FormatZahl, Kapitälchen, Polytonisch, Hebräisch, Kyrillisch": "{1}",
    "Maß, Einheit": "{1} {2}",
    "FN, FNZ, Anker, Lautschrift, 0": "",
    "Farbe": "{2}",
    "Schiff": "[{1} ]{2}",
    "B": "{1} {2}[,{3}]",
    "§": "§ {1}",
    "§§": "§§ {1}",
    "Art.": "Art. {1}",
}
