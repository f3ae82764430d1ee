"""WhatsApp's exported chats. Each message is a document, with its sender and its date."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date

from corpora.document import Document
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import Format, Frame, Head, as_document, whole_text
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

_MARKS = "\u200e\u200f\u202a\u202b\u202c"  # of text direction
_DATE = r"\d{1,4}\u200f?[./-] ?\d{1,2}\u200f?[./-] ?\d{2,4}|\d{4}[./-] ?\d{1,2}[./-] ?\d"
# Around a time stand words such as "PM", "p. m.", "à" and "下午".
_TIME = r"[^\d\n\[\]]{0,12}\d{1,2}[:.]\d\d(?:[:.]\d\d)?[^\d\n\[\]]{0,16}?"
# iOS puts the stamp in brackets, and Android a dash after it. A notice has no sender.
_STAMP = re.compile(
    rf"^[{_MARKS}]*(?P<ios>\[)?(?P<time>{_TIME})??(?P<date>{_DATE})(?(time)|{_TIME})"
    r"(?(ios)\] | [-–] )(?:(?P<sender>[^:\n\"“”„«]{1,60}):(?: |$))?",
    re.MULTILINE,
)
_LOG_LEVEL = re.compile(r"\b(?:DEBUG|INFO|WARN(?:ING)?|ERROR)\b")
# Most of these have one shape in every language.
_PLACEHOLDER = re.compile(
    r"\u200e[\w ]{1,30} omitted$|\A\u200e?<[^\W\d][^<>\n]*>$|\u200e?<[^\W\d]+:? [^<>\n=]*>\Z"
    r"|\A(?:\u200e?[A-Z]{3}-\d{8}-WA\d+\.\w* \(.*\)|.*\.\w+ \(file attached\))$"
    r"|\A\u200e?[^\W\d]+ ?: https://maps\.google\.com/\?q=\S+$"
    r"|\A(?:null|This message was deleted|You deleted this message|Missed (?:voice|video) call"
    r"|Waiting for this message|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Ce message a été supprimé"
    r"|Vous avez supprimé ce message|Mensagem apagada|Questo messaggio è stato eliminato"
    r"|Hai eliminato questo messaggio|Dit bericht is verwijderd)\.?\Z",
    re.MULTILINE,
)
_LEFT_OUT = "notices and placeholders in chats"


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    if not (options.format or _STAMP.match(head.lines[0])):
        return None
    senders = [stamp["sender"] or "" for stamp in _STAMP.finditer(head.text)]
    people = sum(bool(sender) and not _LOG_LEVEL.search(sender) for sender in senders)
    # A diary and a log have stamps too.
    is_named = options.format or re.search(r"whatsapp|_chat\.txt", head.name, re.IGNORECASE)
    return {} if people and (is_named or 2 * people > len(senders)) else None


def _iso_dates(written: Iterable[str]) -> dict[str, str]:
    """Empty unless just one order of day and month gives true dates, or dates that run forward."""
    days = list(dict.fromkeys(written))
    numbers = [[int(part) for part in re.findall(r"\d+", day)] for day in days]
    orders = [(2, 1, 0), (2, 0, 1)] if "/" in days[0] else [(2, 1, 0)]
    readings = set()
    for year, month, day in [(0, 1, 2)] if numbers[0][0] > 31 else orders:
        with suppress(ValueError):
            dates = (date(n[year] + 2000 * (n[year] < 100), n[month], n[day]) for n in numbers)
            readings.add(tuple(dates))
    if len(readings) > 1:
        readings = {dates for dates in readings if list(dates) == sorted(dates)}
    return dict(zip(days, map(str, readings.pop()), strict=True)) if len(readings) == 1 else {}


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    if (text := whole_text(frames, reader)) is None:
        return
    stamps = list(_STAMP.finditer(text))
    dates = _iso_dates(stamp["date"] for stamp in stamps)
    ends = [*(stamp.start() for stamp in stamps[1:]), len(text)]
    for stamp, end in zip(stamps, ends, strict=True):
        message = text[stamp.end() : end].strip()
        sender = (stamp["sender"] or "").strip(f"{_MARKS}~ \u202f")
        if not reader.options.verbatim:
            # iOS opens its own words with a mark.
            is_notice = not sender or (stamp["ios"] and message.startswith("\u200e"))
            message, count = ("", 1) if is_notice else _PLACEHOLDER.subn("", message)
            if count:
                reader.report.left_out[_LEFT_OUT] += 1
                if not message.strip():
                    continue
        fields = {"date": dates.get(stamp["date"], stamp["date"])}
        yield from as_document("", message, reader, fields | ({"sender": sender} if sender else {}))


WHATSAPP = Format(("whatsapp",), _recognise, _read, splits=False)
