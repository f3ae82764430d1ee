"""The inline templates of the Italian Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import Call, Rule, join, month_name, paragraph, wrapped

QUOTATIONS = "Citazione, Quote"

_MONTHS = (
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre"
)


def _biography(call: Call) -> str:
    """{{Bio}} looks like an infobox, but writes the first sentence of every biography."""
    name = join(" ", (call["titolo"], call["nome"], call["cognome"]))
    after_name = call.first("postcognome", "postcognomevirgola")
    name = join(" " if call["postcognome"] else ", ", (name, after_name))
    life = join(" – ", (_event(call, "nascita"), _event(call, "morte")))
    life = join("; ", (call["predata"], life))
    return join(" ", (name, life and f"({life})", call["fineincipit"] or _known_as(call)))


def _event(call: Call, event: str) -> str:
    when = join(" ", (call[f"giornomese{event}"], call[f"anno{event}"]))
    return join(", ", (call[f"luogo{event}"], when))


def _known_as(call: Call) -> str:
    female = call["sesso"] == "F"
    verb = "è" if not call["annomorte"] else "è stata" if female else "è stato"
    article = call["preattività"] or ("una" if female else "un")
    *others, final = [job for n in ("", "2", "3") if (job := call[f"attività{n}"])] or [""]
    jobs = join(" e ", (", ".join(others), final))
    words = join(" ", (verb, article, jobs, call["attivitàaltre"], call["nazionalità"]))
    ending = call["postnazionalità"]
    return words + ("" if ending[:1] in ",;." else " ") + ending.removesuffix(".") + "."


TEMPLATES: dict[str, str | Rule] = {
    QUOTATIONS: lambda call: paragraph(call.first("testo", 1)),
    "Bio": _biography,
    "Tutto attaccato, TA, Maiuscoletto, Piccolo, Apici, Pedici": wrapped,
    "Citazione necessaria, Senza fonte, Cn, Sf, Chiarire": "{1}",
    "M": lambda call: join(" ", (call[1], call.first("u", "ul") or call[2] + call[3])),
    "m s.l.m.": "[{1} ]m s.l.m.",
    "Exp": "×10^{1}",
    "Frazione": quantities.fraction,
    "Converti": quantities.convert_briefly,
    "Data": lambda call: join(" ", (call[1], month_name(call[2], _MONTHS), call[3])),
    "Russo, Arabo, Greco, Ebraico": "{1}",
    "Nave": "{2}",
    "TeX": "TeX",
    "LaTeX": "LaTeX",
    "Cita, Bandiera, Vedi anche": "",
}
