"""The inline templates of the Dutch Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import Rule, day_first_date, quotation, wrapped

QUOTATIONS = "citaat, citaat2"

_MONTHS = "januari februari maart april mei juni juli augustus september oktober november december"

TEMPLATES: dict[str, str | Rule] = {
    QUOTATIONS: quotation("tekst", "citaat", 1),
    "datum, geboortedatum, geboortedatum en leeftijd, overlijdensdatum": day_first_date(_MONTHS),
    "getal, eenheid": "{1}[ {2}]",
    "breuk": quantities.fraction,
    "e": "×10^{1}",
    "taal": "{2}",
    "Grieks, Polytonisch, Arabisch, Hebreeuws, afkorting, afk": "{1}",
    "kleinkapitaal, klein, aut": wrapped,
    # These wrap the very words that they doubt.
    "bron?, feit, wanneer?, wie?": "{1}",
    "voetnoot, noot, vlag, citeer web, citeer boek, zie ook, zie hoofdartikel, dode link": "",
}
