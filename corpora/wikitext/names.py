"""The names of tags, templates, namespaces and sections, in a hash table that scanners can read."""

from collections.abc import Iterator

import numpy as np

from corpora.wikitext.cursor import SPACE, UNDERSCORE, Bytes, helper, lower
from corpora.wikitext.templates import NOTES, QUOTATIONS, templates_of
from corpora.wikitext.templates.call import nothing
from corpora.wikitext.user_rules import patterns_of
from corpora.wikitext.wiki import MEDIA_SUFFIXES, Wiki

# Where a name stands.
TAG, TEMPLATE, LINK_PREFIX, SECTION, SWITCH, FILE_SUFFIX = range(1, 7)

# What it means there.
UNKNOWN = 0
INLINE_TAG, BLOCK_TAG, LINE_BREAK, SUPERSCRIPT, HIDDEN_TAG, NOTE_TAG, NOWIKI = range(1, 8)
KEPT_TEMPLATE, QUOTATION, NOTE_TEMPLATE, WORDLESS, CALL_PREFIX = range(8, 13)
HIDDEN_LINK, SISTER_LINK = range(13, 15)
LISTED = 15

_KEY_MASK = (1 << 54) - 1
_MEANING_BITS = 8
# The small letter of each character that takes two bytes: Latin, Greek, Cyrillic and Armenian.
_SMALL = np.array([ord(chr(code).lower()[0]) for code in range(0x800)])

_TAGS = {
    INLINE_TAG: "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark "
    "noinclude onlyinclude q rb rtc ruby s samp section small span strike strong sub time "
    "translate tt tvar u var wbr link meta templatestyles langconvert",
    BLOCK_TAG: "blockquote center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p poem ul "
    "caption table tbody td tfoot th thead tr",
    LINE_BREAK: "br",
    SUPERSCRIPT: "sup",
    HIDDEN_TAG: "categorytree ce charinsert chem dynamicpagelist figcaption gallery graph "
    "hiero imagemap includeonly indicator inputbox mapframe maplink math phonos pre references "
    "rp rt score script source style syntaxhighlight templatedata timeline",
    NOTE_TAG: "ref",
    NOWIKI: "nowiki",
}
_SWITCHES = (
    "toc notoc forcetoc noeditsection newsectionlink nonewsectionlink nogallery hiddencat index "
    "noindex staticredirect disambig expectunusedcategory expected_unconnected_page notitleconvert "
    "notc nocontentconvert nocc kein_inhaltsverzeichnis inhaltsverzeichnis "
    "inhaltsverzeichnis_erzwingen abschnitte_nicht_bearbeiten"
)
# Some of these would otherwise pass for language codes.
_SISTER_PROJECTS = (
    "w wp wikt wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy "
    "wikivoyage c commons d wikidata m meta mw species wikispecies wmf doi hdl rfc arxiv"
)
_CALL_PREFIXES = "subst safesubst msg vorlage"


def _entries(wiki: Wiki) -> Iterator[tuple[int, str, int]]:
    """Each place, name and meaning. A later entry replaces an earlier one."""
    templates = templates_of(wiki.base_language, wiki.rules)
    wordless = {name for name, rule in templates.items() if rule is nothing}
    # These may hold several paragraphs.
    long = (QUOTATIONS | NOTES | patterns_of(wiki.rules).keys()) & templates.keys()
    groups = [
        *((TAG, tags.split(), meaning) for meaning, tags in _TAGS.items()),
        (SWITCH, _SWITCHES.split(), LISTED),
        (FILE_SUFFIX, MEDIA_SUFFIXES, LISTED),
        (SECTION, wiki.closing_sections, LISTED),
        (LINK_PREFIX, _SISTER_PROJECTS.split() + wiki.aliases_of("media"), SISTER_LINK),
        (LINK_PREFIX, wiki.aliases_of("file", "category"), HIDDEN_LINK),
        (TEMPLATE, _CALL_PREFIXES.split() + wiki.aliases_of("template"), CALL_PREFIX),
        (TEMPLATE, templates, KEPT_TEMPLATE),
        (TEMPLATE, wordless, WORDLESS),
        (TEMPLATE, long - wordless, QUOTATION),
        (TEMPLATE, long & wordless, NOTE_TEMPLATE),
    ]
    return ((place, name, meaning) for place, group, meaning in groups for name in group)


def names_of(wiki: Wiki) -> Bytes:
    """The table, (slots,) of 64 bits. A slot is 0, or a name's key above its meaning."""
    meanings = {}
    for place, name, meaning in _entries(wiki):
        # Keys do not fold the case of longer characters, such as those of Vietnamese.
        others = () if name.isascii() else (name.capitalize(), name.title(), name.upper())
        for spelling in map(str.encode, (name, *others)):
            meanings[_key(place, spelling, 0, len(spelling))] = meaning
    slots = [0] * (4 * len(meanings) + 1)
    for key, meaning in meanings.items():
        slots[_slot(slots, key)] = key << _MEANING_BITS | meaning
    return np.array(slots, np.int64)


@helper
def look_up(names: Bytes, place: int, text: Bytes, start: int, end: int) -> int:
    """The meaning of text[start:end], whatever its case, spaces and underscores."""
    return names[_slot(names, _key(place, text, start, end))] & ((1 << _MEANING_BITS) - 1)


@helper
def _key(place: int, text: Bytes, start: int, end: int) -> int:
    key = place
    i = start
    while i < end:
        if 0xC2 <= text[i] < 0xE0 and i + 1 < end:
            code = int(_SMALL[(text[i] & 31) << 6 | text[i + 1] & 63])
            key = (key * 257 + (0xC0 | code >> 6)) & _KEY_MASK
            key = (key * 257 + (0x80 | code & 63)) & _KEY_MASK
            i += 1
        elif text[i] > SPACE and text[i] != UNDERSCORE:
            key = (key * 257 + lower(text[i])) & _KEY_MASK
        i += 1
    return key


@helper
def _slot(slots: Bytes, key: int) -> int:
    slot = key % len(slots)
    while slots[slot] != 0 and slots[slot] >> _MEANING_BITS != key:
        slot = (slot + 1) % len(slots)
    return slot
