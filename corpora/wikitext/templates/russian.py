"""The inline templates of the Russian Wikipedia, in the form that `common` describes."""

from corpora.wikitext.templates import quantities
from corpora.wikitext.templates.call import (
    Call,
    Rule,
    day_first_date,
    glossed,
    join,
    own_name,
    quotation,
    wrapped,
)
from corpora.wikitext.templates.countries import RUSSIAN_NAMES

QUOTATIONS = "цитата, врезка, эпиграф"

_MONTHS = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря"


def red_link(call: Call) -> str:
    """A link to an article that is yet to be translated: its title, then its label."""
    if call[1].isascii() and call[1].partition(":")[0].islower() and ":" in call[1][:4]:
        return call.first(3, 2)  # The older form starts with the source: en:Heron Bridge.
    return call.first("текст", 2, "надо", "треба", 1)


TEMPLATES: dict[str, str | Rule] = {
    QUOTATIONS: quotation("текст", "цитата", "содержание", 1),
    "начало цитаты, конец цитаты": "\n\n",
    "нп, нп1, нп2, нп3, нп4, нп5, iw, не переведено, не переведено 2, не переведено 3,"
    "не переведено 4, не переведено 5": red_link,
    "число, num, ч": "{1}[ {2}]",
    "дробь, дроби": quantities.fraction,
    "e": "×10^{1}",
    "дата, ДатаРождения, ДатаСмерти, ДР, ДС": day_first_date(_MONTHS),
    "век": lambda call: call[1] and f"{call[1]} век",
    "год": lambda call: call[1] and join(" ", (call[1], call[2] or "год")),
    "до н. э., донэ": "до н. э.",
    "н. э.": "н. э.",
    "langi, lang2": "{2}",
    "нихонго": lambda call: glossed(call[1], call[2], call[3]),
    "lang-grc2, lang-el2, политонический": "{1}",
    "comment, комментарий, аббр, якорь2, видимый якорь, s, razr, разрядка, капитель, bt-lat": "{1}",
    "bt-ruslat, bt-latrus": lambda call: glossed(call[1], call[2]),
    "нет АИ 2, нет источника 2, выделение": wrapped,
    "ударение": "\u0301",
    "-": " — ",
    RUSSIAN_NAMES: own_name,
    "нет АИ, нет источника, МФА, флаг, якорь, книга, статья, основная статья, переход, уточнить,"
    "кто, когда, где, какой, сколько, недоступная ссылка": "",
}
