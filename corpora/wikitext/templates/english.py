"""The inline templates of the English Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import (
    ISO_DATE,
    Call,
    Rule,
    glossed,
    join,
    last,
    month_name,
    read_date,
    shielded,
    sign,
    wrapped,
)
from corpora.wikitext.templates.countries import ENGLISH_NAMES

_MONTHS = "January February March April May June July August September October November December"
_SHIP_PREFIXES = (
    "HMS HMAS HMCS HMNZS HMT HMY HNLMS HNoMS HSwMS HDMS INS MS MV PS RFA RMS RV SMS SS USAT USCGC "
    "USNS USRC USS"
)
_TEAMS = (
    "flag, flagcountry, flagu, flag country, flagIOC, flagIOCteam, flagIOC2, flagIOC2team, fb,"
    "fb-rt, fbw, fbw-rt, futsal, bk, bkw, cr, cr-rt, crw, ru, ru-rt, ruw, ru7, rl, ih, ihw, fh,"
    "fhw, hb, hbw, vb, vbw, wp, bb, nb, davis, fed, Esccnty, Esc"
)
_OLD_CONVERTERS = (
    "km to mi, mi to km, m to ft, ft to m, cm to in, in to cm, kg to lb, lb to kg, km2 to mi2,"
    "mi2 to km2, mm to in, in to mm, C to F, F to C"
)
_RUPEE_MULTIPLES = {"l": " lakh", "c": " crore", "m": " million", "b": " billion"}
_MUSIC = {"flat": "♭", "b": "♭", "sharp": "♯", "#": "♯", "natural": "♮"}


def _is_passage(part: str) -> bool:
    """Not the code of a translation, such as KJV."""
    return not part.isupper()


def _ship(prefix: str, name: str, number: str, shown: str) -> str:
    """The last argument picks the parts: 2 is the name alone, 3 the number, 6 prefix and name."""
    if shown in ("2", "3"):
        return name if shown == "2" else number
    whole = name if shown == "5" else join(" ", (prefix, name))
    return f"{whole} ({number})" if number and shown != "6" else whole


def _prefixed_ship(prefix: str) -> Rule:
    return lambda call: _ship(prefix, call[1], call[2], call[3])


def _ship_class(call: Call) -> str:
    return f"{call[1]} class" if call[3] in ("4", "5") else f"{call[1]}-class {call[2]}"


def _date(call: Call) -> str:
    """Nothing depends on today's date, so ages are left out."""
    return _write_date(*read_date(call), day_first=call.says("df") or call["format"] == "dmy")


def _written_date(call: Call) -> str:
    """{{date|2001-02-03|mdy}}: the second argument is a format."""
    if not ISO_DATE.fullmatch(call[1]):
        return call[1]
    return _write_date(*read_date(call), day_first=call[2].lower() != "mdy")


def _as_of(call: Call) -> str:
    if call["alt"]:
        return call["alt"]
    opening = "" if call.says("bare") else "Since" if call.says("since") else "As of"
    when = _write_date(*read_date(call), day_first=call["df"].lower() != "us")
    words = join(" ", (opening.lower() if call.says("lc") else opening, call["pre"], when))
    return words + call["post"]


def _write_date(year: str, month: str, day: str, day_first: bool) -> str:
    month, day = month_name(month, _MONTHS), day.lstrip("0")
    if day_first or not day:
        return join(" ", (day, month, year))
    return f"{month} {day}, {year}"


TEMPLATES: dict[str, str | Rule] = {
    # Quantities
    "convert, convert/spell, convert/2, convert/3, convert/4": quantities.convert,
    **{name: quantities.measured_in(name.split()[0]) for name in _OLD_CONVERTERS.split(",")},
    "height": quantities.height,
    "format price, number table sorting, commas,"
    "round, rnd, sigfig, decimals, number to word, spellnum, railgauge, track gauge": "{1}",
    "ordinal": quantities.ordinal,
    "e, x10^": "[×10^{1}]",
    "US$, USD, US dollar": "US${1}",
    "A$, AUD": "A${1}",
    "C$, CAD, CAN$": "CA${1}",
    "NZ$, NZD": "NZ${1}",
    "HK$, HKD": "HK${1}",
    "GBP, £": "£{1}",
    "EUR, euro, €": "€{1}",
    "JPY, yen, ¥, CNY": "¥{1}",
    "INR, Indian rupee": "₹{1}",
    "S$, SGD": "S${1}",
    "NT$, TWD, NTD": "NT${1}",
    "R$": "R${1}",
    "₹": "₹{1}",
    "KRW, won, ₩": "₩{1}",
    "PHP, Philippine peso, ₱": "₱{1}",
    "INRConvert": lambda call: f"₹{call[1]}{_RUPEE_MULTIPLES.get(call[2], '')}",
    **{code: f"{code} {{1}}" for code in ("NOK", "SEK", "DKK", "CHF", "ZAR", "RUB", "BRL")},
    "currency": "{1|amount}[ {2|code}]",
    "GRT": "{1} gross register tons",
    "GT": "{1} gross tons",
    "DWT": "{1} deadweight tons",
    # Dates
    "as of": _as_of,
    "birth date, birth date and age, bda, dob, death date, death date and age, dda, start date,"
    "start date and age, end date, end date and age, film date, release date, dts": _date,
    "date, #dateformat, #formatdate": _written_date,
    "birth year and age, death year and age, birth-date, death-date, birth-date and age,"
    "death-date and age, start-date, end-date, year, by, baseball year, fy, film year, lty, ytv,"
    "nfly, nfl year, mlby, nbafy, nbay, nhly": "{1}",
    "OldStyleDate": "{1} {2}",
    "OldStyleDateNY": "{1}",
    "OldStyleDateDY": "{1} {2}",
    "dmy": "{1} {2} {3}",
    "circa, c., ca, ca.": "c.[ {1}][ – c. {2}]",
    "floruit, fl, fl.": "fl.[ {1}][–{2}]",
    "reign, r.": "r. {1}[–{2}]",
    "born in, b.": "b.[ {1}]",
    "died in, d.": "d.[ {1}]",
    "BCE": "[{1} ]BCE",
    "CE": "[{1} ]CE",
    "BC": "[{1} ]BC",
    "AD": "AD[ {1}]",
    "mya": "{1}[ to {2}] million years ago",
    # Phrases
    "née, nee": "née[ {1}]",
    "né": "né[ {1}]",
    "aka, a.k.a., also known as": "a.k.a.[ {1}]",
    "No., numero": "No.[ {1}]",
    "viz, viz.": "viz.",
    "etc, etc.": "etc.",
    "LORD": "LORD",
    # Other languages
    "langnf, language with name/for": lambda call: glossed(call[2], call[3]),
    "etymology, ety": lambda call: glossed(call[2], call[3]),
    "CJKV": "{t|s|c|j|k}",
    "lit, lit., literal translation, literally": "lit. {1}",
    "translation, trans": "transl. {1}",
    "gloss, gl": "‘{1}’",
    "angbr, angle bracket, vr, grapheme": "⟨{1}⟩",
    # Wrappers
    "avoid wrap, midsize, large, huge, bold, italic, italics, normal, u, underline, overline,"
    "strikethrough, sc, smallcaps all, smallcaps2, nocaps, allcaps, mono, samp, var, varserif,"
    "serif, sans-serif, dfn, visible anchor, vanchor, bigmath, mathcal, mathbb, vec, overarc,"
    "centre, red, green, blue, gray, grey, not a typo, typo, proper name, as written,"
    "text, nat, citation needed span, cn span, cns, clarify span": wrapped,
    "abbrlink, highlight, keypress, button, no redirect, annotated link, anli": "{1}",
    "colour, font colour, background color, font, sort, plainlink, wikt, cuegloss": last,
    "interp, interpolation": lambda call: f"[{call[1] or '…'}]",
    "tmath": lambda call: "" if "\\" in call[1] or "{" in call[1] else wrapped(call),
    "abs": lambda call: shielded("|") + call[1] + shielded("|"),
    "subsup": "{1}{2}{3}",
    "su": "{b}{p}",
    "bracket, brackets": lambda call: f"[{call[1]}]",
    "sic": lambda call: call[1] + call[2],
    "nuclide, nuclide2, SimpleNuclide": "{1}-{2}",
    "music": lambda call: f"{call[2]}/{call[3]}" if call[1] == "time" else _MUSIC.get(call[1], ""),
    "flat": "♭",
    "sharp": "♯",
    # Names
    **{prefix: _prefixed_ship(prefix) for prefix in _SHIP_PREFIXES.split()},
    "ship, warship": lambda call: _ship(call[1], call[2], call[3], call[4]),
    "sclass, sclass2, sclass-, sclass2-": _ship_class,
    "SMU": "SM {1}",
    "GS": "German submarine {1}",
    "flagathlete, flagmedalist": "{1}[ ({2})]",
    "flagIOCathlete, flagIOCmedalist, flagIOC2athlete, flagIOC2medalist": "{1}[ ({2})]",
    _TEAMS: lambda call: call["name"] or ENGLISH_NAMES.get(call[1], call[1]),
    "fbu, fbwu, bku, ruu": lambda call: call["name"] or ENGLISH_NAMES.get(call[2], call[2]),
    # {{COL}} is a country, and {{col}} is not.
    ",".join(ENGLISH_NAMES): lambda call: ENGLISH_NAMES.get(call.name, ""),
    "jct": "{1} {2}",
    "cfb link, cbb link": "{title|team}",
    "w": "{2|1}",
    "city-state": "{1}, {2}",
    "stn, station, rws, stnlnk": "{1}",
    "bibleverse, bibleref, bibleref2, bibleverse-lb": lambda call: " ".join(
        filter(_is_passage, call.positional[:3])
    ),
    "bibleverse-nb, bibleref2-nb": "{3|2}",
    "USC, UnitedStatesCode, USCSub": "{1} U.S.C. § {2}",
    "US patent": "U.S. Patent {1}",
    "section link, slink": "{1}[ § {2}]",
    "harvtxt, harvcoltxt": lambda call: glossed(" and ".join(call.positional[:-1]), last(call)),
    "ussc": "{volume|1} U.S. {page|2}[ ({year|3})]",
    "USPL": "Public Law {1}–{2}",
    # Layout and tags that the general rule would take for words, or for losses
    "nowrap begin, nowrap end, who, whom, by whom, when, where, which, why, what, how, vague,"
    "dubious, according to whom, dn, disambiguation needed, sic?, update after, post-nominals": "",
    # Signs
    "sp, hsp, hair space, br, wrap": " ",
    "snds, sndash, spndash, spaced en dash, dash": " – ",
    "spaced mdash, spaced em dash": " — ",
    "nbhyph, nbh, hyphen": sign("-"),
    "eqm": " ⇌ ",
    "minus": "−",
    "times": "×",
    "deg, degree": "°",
    "pi": "π",
    "prime": "{1}′",
    "dot, bull, bullet": " · ",
    "..., ellipsis": " … ",
    "okina": "ʻ",
    "ayin": "ʿ",
    "hamza": "ʾ",
    "'s": sign("'s"),
    "'\"": sign("'\""),
    "\"'": sign("\"'"),
    '-", "-': '"',
    "asterisk": sign("*"),
    "colon": sign(":"),
    "number sign": sign("#"),
    "pb, paragraph break, parabr": "\n\n",
}
