"""The templates that have one name and one meaning on all wikis, and write no language's words.

A key lists names, whatever their case, spaces and underscores; "lang-" stands for all that begin
so. A value is a pattern (see `call.pattern`) or a function of the call. "" marks a template that
has no words for a sentence. A short name that may mean something else elsewhere does not go here.
"""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import (
    Call,
    Rule,
    glossed,
    join,
    joined,
    last,
    paragraph,
    sign,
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


def _interlanguage_link(call: Call) -> str:
    # The older form puts the language first: {{ill|de|Varnel Mill|Varneler Mühle}}.
    code_first = len(call[1]) == 2 and call[1].islower() and len(call[2]) > 3
    return call["lt"] or call[2 if code_first else 1]


def _chinese(call: Call) -> str:
    return join("; ", (call.first("c", "s", "t", 1), call.first("p", "w"), call["l"]))


def _list(call: Call) -> str:
    return "".join(f"\n* {item}" for item in call.positional) + "\n"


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
    # Notes, tags, icons and pronunciations. Others are told by their names, which takes longer.
    NOTES: "",
    "sfnp, sfnm, r, rp, ref, ref-, harv, harvnb, cite journal, citation needed, cn, fact, clarify,"
    "dead link, wayback, webarchive, anchor, clear, -, flagicon, legend, main, see also, enlink,"
    "IPA-, IPAc-, respell, audio, ISBN, ISSN, OCLC, DOI, PMID, DEFAULTSORT, DISPLAYTITLE": "",
    # Quantities
    "convert, cvt": quantities.convert_briefly,
    "formatnum, nts": "{1}",
    "frac, fraction, sfrac": quantities.fraction,
    "1/2, half": "½",
    "val": quantities.value,
    "coord, coor, coor d, coor dm, coor dms": quantities.coordinates,
    "gaps": joined(""),
    "10^": "10^{1}",
    "±, plusminus": "±{1}",
    # Other languages
    "lang, rtl-lang, langx, script, wikt-lang, langr": "{text|2}",
    "lang-": "{text|1}",
    "transl, transliteration, translit, tlit": last,
    "native name, native phrase": "{2}",
    "nihongo, nihongo4": lambda call: glossed(call[1], call[2], call[3], call.first(4, "extra")),
    "nihongo3": lambda call: glossed(call[3], call[2], call[1], call[4]),
    "nihongo krt": lambda call: glossed(call[2], call[3], call[1], call[4]),
    "korean": "{hangul|1|hanja}[; {rr}]",
    "nihongo2, nihongo foot, polytonic, unicode, hebrew, coptic, latinx, nastaliq,"
    "IAST, ISO 15919, PIE, IPA link, IPAslink, IPAblink, ruby, ruby-ja": "{1}",
    "IPA": lambda call: "" if call[2] else call[1],
    "linktext": joined(""),
    "ill, illm, interlanguage link, interlanguage link multi, link-interwiki": _interlanguage_link,
    "zh, zh-, lang-zh": _chinese,
    # Wrappers and formulas
    "nowrap, nobr, nobreak, nowraplinks, small, smaller, big, larger, em, strong, noitalic, nobold,"
    "smallcaps, sup, sub, code, kbd, math, mvar, center, bdi": wrapped,
    "abbr, tooltip": "{1}",
    "color, font color, resize": last,
    "sqrt, radic": "[{2}]√{1}",
    "sortname": "{1} {2}",
    "URL": "{2|1}",
    "chem, chem2": joined(""),
    "CO2": "CO2",
    "H2O": "H2O",
    "flag, flagcountry, flagu": "{name|1}",
    # Quotations and lists
    QUOTATIONS: lambda call: paragraph(wrapped(call)),
    "rquote": lambda call: paragraph(call.first("text", "quote", 2)),
    "hlist, cslist, enum, comma separated entries": joined(", "),
    "ubl, unbulleted list, bulleted list, blist, ordered list": _list,
    "cast listing, plainlist, flatlist": "\n{1}\n",
    "columns-list, collist": lambda call: paragraph(call[2] or call[1]),
    # Signs
    "nbsp, space, spaces, ensp, emsp, nnbsp, break": " ",
    "thinsp, thin space": lambda call: " ".join(call.positional) or " ",
    "ndash, en dash, nsndns, --": "–",
    "mdash, em dash, mdashb, —": "—",
    "shy, soft hyphen": joined(""),
    "snd, spnd, spaced ndash, –": " – ",
    "·, •, middot": " · ",
    "', `, apostrophe, -', '-": sign("'"),
    "=": sign("="),
    "!, pipe": sign("|"),
    "!(": sign("["),
    ")!": sign("]"),
    # Parser functions
    "#if": _if_given,
    "#ifeq": _if_equal,
    "#switch": _switch,
    "lc": lambda call: call[1].lower(),
    "uc": lambda call: call[1].upper(),
    "lcfirst": lambda call: call[1][:1].lower() + call[1][1:],
    "ucfirst": lambda call: call[1][:1].upper() + call[1][1:],
}
