"""The names of tags, switches and link prefixes, gathered into the scanners' table."""

from collections.abc import Iterator

from corpora.wikitext.scanners import names
from corpora.wikitext.scanners.cursor import Bytes
from corpora.wikitext.templates import NOTES, QUOTATIONS, templates_of
from corpora.wikitext.wiki import CATEGORY, FILE, MEDIA, TEMPLATE, Wiki

_TAGS = {
    names.INLINE_TAG: "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark "
    "noinclude onlyinclude q rb rtc ruby s samp section small span strike strong sub time "
    "translate tt tvar u var wbr link meta templatestyles langconvert",
    names.BLOCK_TAG: "blockquote center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p poem ul "
    "caption table tbody td tfoot th thead tr",
    names.LINE_BREAK: "br",
    names.SUPERSCRIPT: "sup",
    names.HIDDEN_TAG: "categorytree ce charinsert chem dynamicpagelist figcaption gallery graph "
    "hiero imagemap includeonly indicator inputbox mapframe maplink math phonos pre references "
    "rp rt score script source style syntaxhighlight templatedata timeline",
    names.NOTE_TAG: "ref",
    names.NOWIKI: "nowiki",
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


def names_of(wiki: Wiki) -> Bytes:
    return names.build_names(_entries(wiki))


def _entries(wiki: Wiki) -> Iterator[tuple[int, str, int]]:
    def namespaces(*numbers: int) -> list[str]:
        return [name for name, number in wiki.namespace_numbers.items() if number in numbers]

    templates = templates_of(wiki.base_language)
    groups = [
        *((names.TAG, tags.split(), meaning) for meaning, tags in _TAGS.items()),
        (names.SWITCH, _SWITCHES.split(), names.LISTED),
        (names.SECTION, wiki.closing_sections, names.LISTED),
        (names.LINK_PREFIX, _SISTER_PROJECTS.split() + namespaces(MEDIA), names.SISTER_LINK),
        (names.LINK_PREFIX, namespaces(FILE, CATEGORY), names.HIDDEN_LINK),
        (names.TEMPLATE, _CALL_PREFIXES.split() + namespaces(TEMPLATE), names.CALL_PREFIX),
        (names.TEMPLATE, NOTES, names.NOTE_TEMPLATE),
        (names.TEMPLATE, templates, names.KEPT_TEMPLATE),
        (names.TEMPLATE, QUOTATIONS & templates.keys(), names.QUOTATION),
    ]
    return ((place, name, meaning) for place, group, meaning in groups for name in group)
