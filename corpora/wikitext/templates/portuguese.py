"""The inline templates of the Portuguese Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import (
    Call,
    Rule,
    day_first_date,
    glossed,
    join,
    quotation,
    wrapped,
)

QUOTATIONS = "citação, citação2, quote2, caixa de citação"

_MONTHS = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"


def _foreign(call: Call) -> str:
    """{{langx|de|Mühle}}, and {{langx|ru||melnitsa}} with its transliteration alone."""
    return join("; ", (call.first("text", 2), call[3]))


TEMPLATES: dict[str, str | Rule] = {
    QUOTATIONS: quotation("citação", "texto", 1),
    "séc, século": "século {1}",
    "-séc": "século {1} a.C.",
    "+séc": "século {1} d.C.",
    "AC, a.C.": "[{1} ]a.C.",
    "DC, d.C.": "[{1} ]d.C.",
    "circa, ca": lambda call: call[1] and f"c. {call[1]}",
    "nwrap": "[{1} ]{2}[–{3}][ {4}]",
    "dni, dnibr, nascimento, morte, falecimento, data, dtlink, dtext": day_first_date(
        _MONTHS, " de "
    ),
    "fmtn, formatar número, unidade": "{1}[ {2}]",
    "converter": quantities.convert_briefly,
    "fração, fracção": quantities.fraction,
    "e": "×10^{1}",
    "langx, lang2, língua com nome": _foreign,
    "japonês": lambda call: glossed(call[1], call[2], call[3]),
    "PEPB, PBPE, PEPB2, PBPE2": "{1}[ ou {2}]",
    "ilc": "{2|1}",
    "lknb": "{1}[ {2}]",
    "link-interwiki": "{texto|pt|1}",
    "link": "{3}",
    "pequeno, grande, versalete, politônico": wrapped,
    "carece de fontes, carece de fontes2, esclarecer": "{1}",
    "AFI, nota de rodapé, ligação inativa, artigo principal, ver artigo principal, citar web": "",
}
