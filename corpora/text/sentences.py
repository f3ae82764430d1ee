"""Where sentences end: where sentencex says, less the stops that it is known to mistake."""

import re
from itertools import accumulate, pairwise

import sentencex

# sentencex takes quadratic time over unclosed quotation marks, so it sees this much at once.
_WINDOW = 8000
_LONGEST = 3000  # characters, of a sentence that may be taken for one
_TAIL = 32  # characters before a stop that tell whether the sentence goes on

# Abbreviations that go on where a small letter or a digit follows.
_ABBREVIATIONS = frozenset(
    """
    abbr abs anm apr approx art assn aug avg bd bros cap ch chap dec dept ed eds eq eqs esp est
    excl feb fig figs fl ft geb gest govt hr hrs ibid incl jan jul jun lb lbs lit mar max min mio
    mrd nos nov oct op orig oz pag pagg para pl pop pt ref resp sec sect sep sept sq tel tr trans
    univ var viz vol vols yr yrs
    """.split()  # noqa: SIM905
)
# Those that go on before a name too.
_TITLES = frozenset({"Dr", "Ft", "Mlle", "Mme", "Mr", "Mrs", "Ms", "Mt", "Prof", "St"})
# For each language, in lower case: those that go on whatever follows; and after the bar, those
# that go on only before a small letter or a digit. Model-written.
_BY_LANGUAGE = {
    "cs": """sv ul např tzv tj mj ing mgr doc prof dr mudr judr phdr resp popř nám tř
        | atd apod č s str st r""",
    "de": """hl hll st dr prof hr fr frl bzw ca vgl sog ggf evtl inkl exkl zzgl bspw geb gest verh
        ev kath röm lat griech engl franz frz ital dt ehem kgl kaiserl mind bzgl gem lt dipl ing
        gen mio mrd nr bd hrsg abb tab kap abs einschl insb urspr
        | usw etc jh jhd chr str ff aufl""",
    "en": """capt col gen gov lt maj pres rep rev sen sgt adm cmdr fr hon messrs cf vs
        | al ca co corp inc ltd jr sr no pp""",
    "es": """sr sra srta sres dr dra dña prof lic ing gral sta sto av avda ud uds vd ej aprox ee
        fr mons cnel tte excmo ilmo | etc pág págs núm vol cap art tel hab s ss""",
    "fr": """mm mme mlle mgr me pr dr st ste av apr bd cf env ex resp gén cdt
        | etc p pp éd vol chap fig janv févr avr juil sept oct nov déc hab""",
    "it": """sig sigg dott prof avv ing arch on mons gen rag geom sen ss cfr es ca
        | ecc pag pagg art sec vol cap n ab""",
    "nl": """dhr mevr mr dr drs ir prof ds st bijv bv ca o.a zgn resp nl vgl ong mgr gen jhr
        | enz etc blz nr jl""",
    "pl": """św ul al pl dr prof inż mgr ks bp abp gen płk mjr kpt por hr im np tzw tj tzn m.in ok
        zob ang łac niem woj pow gm ur zm doc hab godz wg ds | itd itp r w s nr tys mln mld km""",
    "pt": """sr sra srta dr dra prof profa eng av sta sto exmo exma gen cel pe fr ex aprox
        | etc pág págs núm vol cap art séc hab""",
    "ru": """им ул пр просп пер пл св проф акад доц тов гр ген см ср напр ок англ нем фр лат греч
        рус укр т.е т.н т.к пос дер оз о р с д
        | г гг в вв др тыс млн млрд руб коп стр т.д т.п чел""",
    "sv": "bl.a t.ex s.k ca dvs resp f.d prof dr st | osv m.m etc s nr",
    "uk": """ім вул просп пров пл св проф акад доц див напр англ нім лат м с о
        | р рр ст тис млн млрд грн ін""",
}
_GO_ON = {
    language: tuple(frozenset(words.split()) for words in lists.split("|"))
    for language, lists in _BY_LANGUAGE.items()
}
_LISTED = frozenset(
    f"{word.lower()}."
    for word in (*_ABBREVIATIONS, *_TITLES, *" ".join(_BY_LANGUAGE.values()).split())
)
# A larger number is an ordinal only after one of these: zum 100. Geburtstag.
_BEFORE_ORDINAL = re.compile(
    r"(?i)\b(?:d(?:e[mnrs]|ie|as)|zu[mr]|[ai]m|beim|vom|(?:sein|ihr|unser)\w*|ein\w*) \d+\.\s*$"
)
_INITIALS = re.compile(r"[A-Z]\.-?[A-Z]")  # J.S. Bach, J.-P. Sartre
# A quotation that opens and closes properly, or else a mark that may be a stray one.
_QUOTATION = re.compile(
    r"""(?=["'“„«»]) (?:
        (?<![\w.,!?])"[^\s"][^"]*(?<=\S)"(?!\w)
      | (?<!\w)'[^\W\da-z](?:[^']|(?<=\w)'(?=\w))*+(?<=[.,!?;])'(?!\w)
      | “[^“”]*” | „[^„“”]*[“”] | «[^«»]*» | »[^«»]*«
      | (?P<stray>["“„«»]|(?<!\w)')
    )""",
    re.VERBOSE,
)
_QUOTATION_MARK = re.compile("[\"'“„«»]")
_ENCLOSING = re.compile(r"""["“”„«»‘()\[\]]|(?<!\w)'|'(?!\w)""")
# Languages in which a full stop marks an ordinal number: im 19. Jahrhundert.
_DOTTED_ORDINALS = frozenset(
    {"bs", "cs", "da", "de", "et", "fi", "fo", "hr", "hu", "is", "lv", "no", "sk", "sl", "sr", "tr"}
)


def split_sentences(paragraph: str, language: str) -> list[str]:
    """The sentences of a normalised paragraph: sentencex panics on a no-break space."""
    if len(paragraph) > _WINDOW:
        parts = _segment_in_windows(paragraph, language)
    else:
        parts = sentencex.segment(language, paragraph)
    if _QUOTATION_MARK.search(paragraph):
        parts = [each for part in parts for each in _unglued(part, language)]
    if len(paragraph) > _LONGEST:
        parts = [each for part in parts for each in _reopened(part, language)]
    starts, tail = [], ""
    for i, (part, following) in enumerate(pairwise(parts), 1):
        tail = (tail + part[-_TAIL:])[-_TAIL:]
        if not _goes_on(tail, following, language):
            starts.append(i)
    if len(starts) + 1 >= len(parts):
        return parts
    return ["".join(parts[a:b]) for a, b in pairwise([0, *starts, None])]


def _unglued(part: str, language: str) -> list[str]:
    """sentencex keeps a quotation in one sentence, and takes any two marks for one: '80s, 12"."""
    inner = part[:-2]
    has_stop = ". " in inner or "? " in inner or "! " in inner
    if len(part) > _WINDOW or not has_stop or not _QUOTATION_MARK.search(part):
        return [part]
    masked = _QUOTATION.sub(lambda found: "*" if found["stray"] else found[0], part)
    if masked == part:
        return [part]
    ends = accumulate(map(len, sentencex.segment(language, masked)[:-1]), initial=0)
    return [part[a:b] for a, b in pairwise([*ends, None])]


def _reopened(part: str, language: str) -> list[str]:
    """So long a sentence is pages of text, which a bracket or a quotation mark holds together."""
    if len(part) <= _LONGEST:
        return [part]
    parts = _segment_in_windows(_ENCLOSING.sub("*", part), language)
    return [part[a:b] for a, b in pairwise(accumulate(map(len, parts), initial=0))]


def _segment_in_windows(paragraph: str, language: str) -> list[str]:
    ends, start = [0], 0
    while start + _WINDOW < len(paragraph):
        window = paragraph[start : start + _WINDOW]
        # The last part may be cut short, so the next window takes it again.
        *whole, _ = sentencex.segment(language, window) or [window]
        for part in whole:
            start += len(part)
            ends.append(start)
        if not whole:
            start += window.rfind(" ", _WINDOW // 2, -100) + 1 or _WINDOW
    for part in sentencex.segment(language, paragraph[start:])[:-1]:
        start += len(part)
        ends.append(start)
    return [paragraph[a:b] for a, b in pairwise([*ends, None])]


def _goes_on(part: str, following: str, language: str) -> bool:
    before, _, word = part.rstrip().rpartition(" ")
    if len(word) > 2 and word[-1] == "." and word[:-1].isalpha() and word.lower() not in _LISTED:
        return False  # as most do
    if word.endswith("]"):  # sentencex takes it for a note's mark: Brill et al. [1998] found
        return following.lstrip()[:1].islower()
    word = word.lstrip("([\"'")
    if not word.endswith("."):
        return False
    word = word[:-1]
    if word.isdigit():  # im 19. Jahrhundert
        if language not in _DOTTED_ORDINALS or len(word) <= 2:
            return language in _DOTTED_ORDINALS
        is_ordinal = language == "de" and _BEFORE_ORDINAL.search(part)
        return len(word) <= 4 and bool(is_ordinal or following[:1].islower())
    always, sometimes = _GO_ON.get(language, ((), ()))
    small, is_name = word.lower(), following.lstrip("([\"'“„«»")[:1].isupper()
    # After a number it is a unit, which can end a sentence: 10 см.
    if (
        small in always
        and (len(word) > 1 or word == small)
        and not (is_name and word == small and before[-1:].isdigit())
    ):
        return True
    if part.endswith(".") and word[-2:-1] in ("", "."):  # 44 a.C., S.p.A.
        return True
    if len(word) == 1 and not (small in sometimes and not is_name):  # É. Zola
        return word.isupper() and (language != "en" or not word.isascii())
    if is_name:
        return word in _TITLES or (language != "en" and _INITIALS.fullmatch(word) is not None)
    return "." in word or small in _ABBREVIATIONS or small in sometimes
