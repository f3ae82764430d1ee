"""The inline templates of the Spanish Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import Call, Rule, day_first_date, join, quotation, wrapped

QUOTATIONS = "cita, caja de cita, epígrafe"

_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"


def _century(call: Call) -> str:
    """{{siglo|V|a|s}}: the era and the word are each written if asked for."""
    noun = call[3] and ("Siglo" if call[3].isupper() else "siglo")
    return join(" ", (noun, call[1], {"a": "a. C.", "d": "d. C."}.get(call[2], "")))


TEMPLATES: dict[str, str | Rule] = {
    QUOTATIONS: quotation("texto", "cita", 1),
    "siglo": _century,
    "AC": "[{1} ]a. C.",
    "DC": "[{1} ]d. C.",
    "circa": "c.[ {1}]",
    "fecha, fecha de inicio, fecha de nacimiento, fecha de muerte": day_first_date(_MONTHS, " de "),
    "unidad, número, num": "{1}[ {2}][{3}]",
    "convertir, conversión": quantities.convert_briefly,
    "fracción": quantities.fraction,
    "esd": lambda call: call[1] or " ",
    "exp": "{1}",
    "e": "×10^{1}",
    "versalita, versalitas, pequeño, grande, subrayado, centrar": wrapped,
    "cita requerida, cr, demostrar, aclarar": "{1}",
    "idioma": "{2}",
    "etimología": "{2}",
    "enlace interlingüístico, enlace interidioma": "{lt|1}",
    "bandera2": "{nombre|1}",
    "AFI, bandera, harvnp, harvsp, nota, actualizar, enlace roto, AP, VT, cita web, cita libro": "",
}
