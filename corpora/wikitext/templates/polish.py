"""The inline templates of the Polish Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import Rule, day_first_date, quotation, wrapped

QUOTATIONS = "cytat, cytat box, CytatD"

_MONTHS = (
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada "
    "grudnia"
)
_LANGUAGES = "ang. niem. fr. łac. gr. ros. ukr. wł. hiszp. port. cz. węg. hebr. arab. jap. chiń."

TEMPLATES: dict[str, str | Rule] = {
    QUOTATIONS: quotation("treść", "cytat", "tekst", 1),
    "data, data urodzenia, data śmierci": day_first_date(_MONTHS),
    "ułamek": quantities.fraction,
    "e": "×10^{1}",
    "j, w języku": "{2|1}",
    **{language: f"{language}[ {{1}}]" for language in _LANGUAGES.split()},
    "link-interwiki": "{tekst|pl|1}",
    "kapitaliki, mały": wrapped,
    "państwo": "{1}",
    # It wraps the very words that it doubts.
    "fakt": "{1}",
    # Here {{lang|de|en}} labels a link with its languages.
    "lang": lambda call: "" if len(call[2]) <= 3 and call[2].islower() else call[2],
    "odn, u, uwaga, flaga, cytuj, cytuj stronę, cytuj książkę, osobny artykuł, martwy link": "",
}
