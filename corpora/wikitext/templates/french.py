"""The inline templates of the French Wikipedia, in the form that `common` describes."""

import re

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import (
    Call,
    Rule,
    day_first_date,
    glossed,
    join,
    joined,
    own_name,
    quotation,
    wrapped,
)

QUOTATIONS = "citation bloc, citation étrangère bloc, citation bilingue bloc, épigraphe"

_MONTHS = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
_LANGUAGES = "latin, grec ancien, grec moderne, arabe, hébreu, russe, persan, en anglais, en latin"
_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")
_EXPONENT = re.compile(r"[-−]?\d")
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_NUMERALS = [tens + units for tens in ("", "X", "XX") for units in _UNITS][1:]
_ORDINALS = [
    "1er", "1re", "1ers", "1res", "2d", "2de", "2nd", "2nde", "Ier", "Ire",
    *(f"{number}e" for number in (*range(2, 201), *_NUMERALS[1:])),
]  # fmt: skip
_BC = " av. J.-C."
_write_date = day_first_date(_MONTHS)


def _number(text: str) -> str:
    return _DECIMAL_POINT.sub(",", text)


def _quantity(call: Call) -> str:
    """{{unité|3|à=5|km|2}}: a small number after a unit is its exponent."""
    words = _number(call[1])
    for link in ("à", "et", "ou", "±"):
        words += call[link] and f" {link} {_number(call[link])}"
    words += call["e"] and f"×10^{call['e']}"
    for part in call.positional[bool(call[1]) :]:
        words += part if words[-1:].isalpha() and _EXPONENT.fullmatch(part) else f" {part}"
    return words


def _dimensions(call: Call) -> str:
    return join(" ", (join(" × ", (_number(call[1]), _number(call[2]))), call[3] + call[4]))


def _amount(unit: str) -> Rule:
    return lambda call: join(" ", (_number(call[1]), unit))


def _date(call: Call) -> str:
    date = _write_date(call)
    return f"1er{date[1:]}" if date.startswith("1 ") else date


def _time(call: Call) -> str:
    minutes = call[2] + (call[3] and f" min {call[3]} s")
    return join(" ", (call[1] and f"{call[1]} h", minutes))


def _periods(noun: str, era: str = "") -> Rule:
    """{{s|XV}}, {{s2|XV|e|XVI|e}} and {{sp|XV|au|XVI}}."""

    def write(call: Call) -> str:
        parts = [part for part in call.positional if part not in ("e", "er", "s")]
        words = [_ordinal(part) if part in _NUMERALS or part.isdigit() else part for part in parts]
        if len(words) == 2:
            return f"{words[0]} et {words[1]} {noun}s{era}"
        plural = "s" * ("s" in call.positional)
        return f"{' '.join(words)} {noun}{plural}{era}" if words else ""

    return write


def _ordinal(numeral: str) -> str:
    return numeral + ("er" if numeral in ("I", "1") else "e")


def _foreign(call: Call) -> str:
    """The language may follow a direction, or be named."""
    return call.first("texte", "text", 3 if call[1] in ("rtl", "ltr") else 2)


TEMPLATES: dict[str, str | Rule] = {
    # Quantities
    "unité, unité/2, nombre, nb, num, nau, tmp, température": _quantity,
    "formatnum": lambda call: _number(call[1]),
    "dunité, volume": _dimensions,
    "conversion": quantities.convert_briefly,
    "euro, euros, €": _amount("€"),
    "dollar, dollars": _amount("$"),
    "pourcentage, pct, %": lambda call: "" if call[2] else _amount("%")(call),
    "x10": "×10^{1}",
    "exp, ind": "{1}",
    "2, 3, e, er, re, ère, ème, es, o, km2, m2, m3, km/h, °C, cf., vol., éd.": own_name,
    "etc., etc": " etc.",
    ",".join(_ORDINALS): lambda call: join(" ", (call.name, call[1])),
    # {{VI}} is a numeral, and {{vi}} labels a link as Vietnamese.
    ",".join(_NUMERALS): lambda call: call.name if call.name.isupper() else "",
    "rom, rom-maj, rom-min, romain": "{1}",
    "n°, no, numéro, numéro avec majuscule": lambda call: call[1] and f"n° {call[1]}",
    "nos, numéros": lambda call: f"nos {', '.join(call.positional)}",
    "p., pp.": "p.[ {1}]",
    "t.": "t.[ {1}]",
    # Dates
    "date, date-, date de naissance, date de décès, date sport, date rapide": _date,
    "heure, heures": _time,
    "s, s-, siècle, s2, s2-, sp, sp-": _periods("siècle"),
    "-s, -s-, -s2, -s2-, -sp, -sp-": _periods("siècle", _BC),
    "sap, sap-": _periods("siècle", " apr. J.-C."),
    "m, m-, millénaire": _periods("millénaire"),
    "-m, -m-, -millénaire": _periods("millénaire", _BC),
    "s mini, s mini-, mini s, mini s-, -s mini, -s mini-": lambda call: (
        call[1] and _ordinal(call[1])
    ),
    **{f"{_ordinal(n)} siècle, {_ordinal(n)} s": f"{_ordinal(n)} siècle" for n in _NUMERALS},
    **{
        f"-{_ordinal(n)} siècle, {_ordinal(n)} siècle av. J.-C.": f"{_ordinal(n)} siècle{_BC}"
        for n in _NUMERALS
    },
    "av JC, avjc, av. J.-C.": "[{1} ]av. J.-C.",
    "ap JC, apjc, apr JC, apr. J.-C.": "[{1} ]apr. J.-C.",
    # Other languages
    "langue, lang, en langue, en lang": _foreign,
    _LANGUAGES: "{1}",
    "japonais": lambda call: glossed(call[1], call[2], call[3]),
    "chinois": lambda call: join(" ; ", (call.first("c", "s", "t", 1), call["p"])),
    "lien": "{texte|fr|1|trad}",
    # Quotations and wrappers
    'citation, cita, guil, "': lambda call: (words := wrapped(call)) and f"« {words} »",
    "citation étrangère": lambda call: f"« {call[2] or call[1]} »",
    QUOTATIONS: quotation("texte", 1),
    "début citation, fin citation, début citation bloc, fin citation bloc": "\n\n",
    "incise": lambda call: f"— {call[1]}" + " —" * (not call[2]),
    "petites capitales, pc, petit, grand, souligner, gras, italique, insécable, centrer": wrapped,
    "abréviation, abréviation discrète, abrd, infobulle, terme défini, page h, page h'": "{1}",
    # These wrap the very words that they doubt.
    "référence nécessaire, refnec, refnéc, référence souhaitée, refsou, référence insuffisante,"
    "refins, référence à confirmer, refconf, citation nécessaire, pas clair, évasif, non neutre,"
    "précision nécessaire, passage évasif, passage non neutre, interprétation personnelle,"
    "style, douteux, combien, quand, qui, où, lequel, laquelle, lesquels, pourquoi, sic": "{1}",
    "couleur": "{2}",
    "fchim, formule chimique": joined(""),
    "noble, noble-, souverain, souverain2, souverain-, monarque": lambda call: call[1].partition(
        " ("
    )[0],
    "navire": "{2|1}",
    # Titles
    "M.": "M.[ {1}]",
    "MM., Mme, Mmes, Mlle, Mlles, Mgr, Dr, Pr, Me, St, Ste, Cie": lambda call: join(
        " ", (call.name, call[1])
    ),
    ",": "",
    "API, MSAPI, prononciation, ouvrage, article, lien web, lien brisé, harvsp, drapeau, ancre,"
    "article détaillé, article connexe, mul, commentaire biblio, lire en ligne": "",
}
