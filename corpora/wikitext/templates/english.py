"""The inline templates of the English Wikipedia, which most others have borrowed.

A key lists names, whatever their case, spaces and underscores; "lang-" stands for all that begin
so. A value is a pattern (see `call.pattern`) or a function of the call. Others are dropped.
"""

from corpora.wikitext.cursor import SHIELD
from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import (
    ISO_DATE,
    Call,
    Rule,
    join,
    joined,
    last,
    month_name,
    paragraph,
    read_date,
    trim,
    wrapped,
)

QUOTATIONS = (
    "quote, blockquote, quotation, cquote, bquote, centered pull quote, pull quote,"
    "quote box, quote frame, poem quote, gquote, epigraph, block indent"
)
NOTES = (
    "efn, efn-, refn, #tag, sfn, note, notetag, cref, cnote, cnote2, cite web, cite book, cite news"
)

_MONTHS = "January February March April May June July August September October November December"
_SHIP_PREFIXES = (
    "HMS HMAS HMCS HMNZS HMT HMY HNLMS HNoMS HSwMS HDMS INS MS MV PS RFA RMS RV SMS SS USAT USCGC "
    "USNS USRC USS"
)
_OLD_CONVERTERS = (
    "km to mi, mi to km, m to ft, ft to m, cm to in, in to cm, kg to lb, lb to kg, km2 to mi2,"
    "mi2 to km2, C to F, F to C"
)
_RUPEE_MULTIPLES = {"l": " lakh", "c": " crore", "m": " million", "b": " billion"}
_MUSIC = {"flat": "♭", "b": "♭", "sharp": "♯", "#": "♯", "natural": "♮"}


def _sign(characters: str) -> Rule:
    """Characters that would otherwise be read as markup."""
    shielded = characters.encode().translate(SHIELD).decode()
    return lambda call: shielded


def _glossed(*parts: str) -> str:
    """The first part that is given, with the others in brackets."""
    first, *others = [part for part in parts if part] or [""]
    return f"{first} ({', '.join(others)})" if others else first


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


def _interlanguage_link(call: Call) -> str:
    # The older form puts the language first: {{ill|de|Varnel Mill|Varneler Mühle}}.
    code_first = len(call[1]) == 2 and call[1].islower() and len(call[2]) > 3
    return call["lt"] or call[2 if code_first else 1]


def _chinese(call: Call) -> str:
    return join("; ", (call.first("c", "s", "t", 1), call.first("p", "w"), call["l"]))


def _list(call: Call) -> str:
    return "".join(f"\n* {item}" for item in call.positional) + "\n"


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


def _part(call: Call, place: int) -> str:
    # A parser function has no named arguments: an equals sign is text.
    return trim(call.parts[place]) if place < len(call.parts) else ""


def _if_given(call: Call) -> str:
    return _part(call, 1 if _part(call, 0) else 2)


def _if_equal(call: Call) -> str:
    return _part(call, 2 if _part(call, 0) == _part(call, 1) else 3)


def _switch(call: Call) -> str:
    wanted, matched, default = _part(call, 0), False, ""
    for place, part in enumerate(call.parts[1:], 2):
        case, equals, result = map(trim, part.partition("="))
        matched |= case == wanted
        if equals and matched:
            return result
        if case == "#default":
            default = result
        elif not equals and place == len(call.parts):
            default = case
    return default


TEMPLATES: dict[str, str | Rule] = {
    # Quantities
    "convert, convert/spell, convert/2, convert/3, convert/4": quantities.convert,
    "cvt": quantities.convert_briefly,
    **{name: quantities.measured_in(name.split()[0]) for name in _OLD_CONVERTERS.split(",")},
    "height": quantities.height,
    "frac, fraction, sfrac": quantities.fraction,
    "1/2, half": "½",
    "val": quantities.value,
    "coord, coor, coor d, coor dm, coor dms": quantities.coordinates,
    "formatnum, format price, nts, number table sorting, commas,"
    "round, rnd, sigfig, decimals, number to word, spellnum, railgauge, track gauge": "{1}",
    "ordinal": quantities.ordinal,
    "gaps": joined(""),
    "e, x10^": "×10^{1}",
    "10^": "10^{1}",
    "±, plusminus": "±{1}",
    "US$, USD, US dollar": "US${1}",
    "A$, AUD": "A${1}",
    "C$, CAD, CAN$": "CA${1}",
    "NZ$, NZD": "NZ${1}",
    "HK$, HKD": "HK${1}",
    "GBP, £": "£{1}",
    "EUR, euro, €": "€{1}",
    "JPY, yen, ¥, CNY": "¥{1}",
    "INR, Indian rupee": "₹{1}",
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
    # Other languages
    "lang, rtl-lang, langx, script, wikt-lang, langr": "{text|2}",
    "lang-": "{text|1}",
    "transl, transliteration, translit, tlit": last,
    "native name, native phrase": "{2}",
    "nihongo, nihongo4": lambda call: _glossed(call[1], call[2], call[3], call.first(4, "extra")),
    "nihongo3": lambda call: _glossed(call[3], call[2], call[1], call[4]),
    "nihongo krt": lambda call: _glossed(call[2], call[3], call[1], call[4]),
    "zh, zh-, lang-zh": _chinese,
    "korean": "{hangul|1|hanja}[; {rr}]",
    "nihongo2, nihongo foot, polytonic, unicode, hebrew, coptic, latinx, nastaliq,"
    "IAST, ISO 15919, PIE, IPA link, IPAslink, IPAblink, ruby, ruby-ja": "{1}",
    "IPA": lambda call: "" if call[2] else call[1],
    "linktext": joined(""),
    "lit, lit., literal translation, literally": "lit. {1}",
    "translation, trans": "transl. {1}",
    "gloss, gl": "‘{1}’",
    "angbr, angle bracket, vr, grapheme": "⟨{1}⟩",
    "ill, illm, interlanguage link, interlanguage link multi, link-interwiki": _interlanguage_link,
    # Wrappers
    "nowrap, nobr, nobreak, nowraplinks, avoid wrap, small, smaller, midsize, big, larger,"
    "large, huge, em, strong, bold, italic, italics, noitalic, nobold, normal, u, underline,"
    "overline, strikethrough, smallcaps, sc, smallcaps all, smallcaps2, nocaps, allcaps, sup, sub,"
    "mono, code, kbd, samp, var, varserif, mvar, serif, sans-serif, dfn, visible anchor, vanchor,"
    "center, centre, red, green, blue, gray, grey, not a typo, typo, proper name, as written,"
    "text, nat, citation needed span, cn span, cns, clarify span, bdi": wrapped,
    "abbr, abbrlink, tooltip, highlight, keypress, button, no redirect,annotated link, anli": "{1}",
    "color, colour, font color, font colour, background color, resize, font, sort, plainlink,"
    "wikt": last,
    "sortname": "{1} {2}",
    "URL": "{2|1}",
    "bracket, brackets": lambda call: f"[{call[1]}]",
    "sic": lambda call: call[1] + call[2],
    "chem, chem2": joined(""),
    "CO2": "CO2",
    "H2O": "H2O",
    "nuclide, nuclide2, SimpleNuclide": "{1}-{2}",
    "music": lambda call: f"{call[2]}/{call[3]}" if call[1] == "time" else _MUSIC.get(call[1], ""),
    "flat": "♭",
    "sharp": "♯",
    # Quotations and lists
    QUOTATIONS: lambda call: paragraph(wrapped(call)),
    "rquote": lambda call: paragraph(call.first("text", "quote", 2)),
    "hlist, cslist, enum, comma separated entries": joined(", "),
    "ubl, unbulleted list, bulleted list, blist, ordered list": _list,
    "cast listing, plainlist, flatlist": "\n{1}\n",
    "columns-list, collist": lambda call: paragraph(call[2] or call[1]),
    # Names
    **{prefix: _prefixed_ship(prefix) for prefix in _SHIP_PREFIXES.split()},
    "ship": lambda call: _ship(call[1], call[2], call[3], call[4]),
    "sclass, sclass2, sclass-, sclass2-": _ship_class,
    "SMU": "SM {1}",
    "GS": "German submarine {1}",
    "flag, flagcountry, flagu": "{name|1}",
    "jct": "{1} {2}",
    "cfb link, cbb link": "{title|team}",
    "w": "{2|1}",
    "city-state": "{1}, {2}",
    "stn, station, rws, stnlnk": "{1}",
    "bibleverse, bibleref, bibleref2": "{1}[ {2}]",
    "bibleverse-nb": "{3|2}",
    "USC": "{1} U.S.C. § {2}",
    "US patent": "U.S. Patent {1}",
    "section link, slink": "{1}[ § {2}]",
    "harvtxt, harvcoltxt": lambda call: _glossed(" and ".join(call.positional[:-1]), last(call)),
    # Signs
    "nbsp, space, spaces, sp, hsp, hair space, ensp, emsp, nnbsp, br, break, wrap": " ",
    "thinsp, thin space": lambda call: " ".join(call.positional) or " ",
    "ndash, en dash, nsndns, --": "–",
    "mdash, em dash, mdashb, —": "—",
    "snd, snds, spnd, sndash, spndash, spaced ndash, spaced en dash, dash, –": " – ",
    "spaced mdash, spaced em dash": " — ",
    "shy, soft hyphen": joined(""),
    "nbhyph, nbh, hyphen": _sign("-"),
    "eqm": " ⇌ ",
    "minus": "−",
    "times": "×",
    "deg, degree": "°",
    "pi": "π",
    "prime": "{1}′",
    "dot, ·, middot, •, bull, bullet": " · ",
    "..., ellipsis": " … ",
    "okina": "ʻ",
    "ayin": "ʿ",
    "hamza": "ʾ",
    "', `, apostrophe, -', '-": _sign("'"),
    "'s": _sign("'s"),
    "'\"": _sign("'\""),
    "\"'": _sign("\"'"),
    '-", "-': '"',
    "=": _sign("="),
    "!, pipe": _sign("|"),
    "!(": _sign("["),
    ")!": _sign("]"),
    "asterisk": _sign("*"),
    "colon": _sign(":"),
    "number sign": _sign("#"),
    "pb, paragraph break, parabr": "\n\n",
    # Parser functions
    "#if": _if_given,
    "#ifeq": _if_equal,
    "#switch": _switch,
    "lc": lambda call: call[1].lower(),
    "uc": lambda call: call[1].upper(),
    "lcfirst": lambda call: call[1][:1].lower() + call[1][1:],
    "ucfirst": lambda call: call[1][:1].upper() + call[1][1:],
}
