"""What the general rule cannot tell on further wikis, in the form that `common` describes.

That is a quotation, which looks like a note, and a link whose label is not its first argument.
"""

from corpora.wikitext.templates.call import Rule, glossed, quotation
from corpora.wikitext.templates.russian import red_link

_QUOTATIONS = {
    "ar": "اقتباس, اقتباس خاص", "bg": "цитат", "ca": "cita, citació", "cs": "citát", "da": "citat",
    "el": "απόσπασμα", "eo": "citaĵo", "fa": "نقل قول, گفتاورد", "fi": "sitaatti", "gl": "cita",
    "he": "ציטוט", "hr": "citat", "hu": "idézet", "id": "kutipan", "ja": "引用", "ko": "인용문",
    "nb": "sitat", "nn": "sitat", "no": "sitat", "ro": "citat", "sk": "citát", "sl": "citat",
    "sr": "цитат, citat", "sv": "citat", "tr": "alıntı", "uk": "цитата", "zh": "引文",
}  # fmt: skip
QUOTATIONS = ",".join(_QUOTATIONS.values())

_FURTHER: dict[str, dict[str, str | Rule]] = {
    "ca": {"segle": "segle {1}", "mida, versaleta": "{1}"},
    "cs": {"cizojazyčně, vjazyce2": "{2}"},
    "he": {"ציטוטון": "{1}"},
    "ja": {
        "仮リンク": "{label|1}",
        "読み仮名, 読み仮名 ruby不使用": lambda call: glossed(call[1], call[2]),
        "ルビ, 要出典範囲": "{1}",
    },
    "ko": {"llang": "{2}", "임시링크": "{label|1}"},
    "uk": {"нп, нп5, iw, не перекладено": red_link},
    "zh": {
        "link-, ilh, le, lj": "{d|3|1}",
        "tsl, translink": "{4|3|2}",
        "noteTA": "",
    },
}
_TEXT = quotation("text", "tekst", "teksti", "текст", "citat", "sitat", "תוכן", 1)

TABLES: dict[str, dict[str, str | Rule]] = {
    language: {names: _TEXT, **_FURTHER.get(language, {})}
    for language, names in _QUOTATIONS.items()
}
