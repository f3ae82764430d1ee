"""SRT and WebVTT. The file is one document, whose sentences are joined across cues."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corpora.document import Document
from corpora.readers.faults import SpanReader
from corpora.readers.formats.base import (
    Format,
    Frame,
    Head,
    decode_entities,
    file_document,
    whole_text,
)
from corpora.readers.formats.markup import declared_language
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Details

# After so long a silence a sentence is over, with a full stop or without.
_PAUSE_SECONDS = 5

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*--?>\s*{_TIME}(?![\d:])")
_SIGNATURE = re.compile(r"\s*WEBVTT(?!\S)")
_LANGUAGE = re.compile(r"^Language:\s*(\S+)", re.MULTILINE)
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")
_TAG = re.compile(r"<rt>[^<]*</rt>|</?[A-Za-z][^<>]*>|<[\d:.]+>|\{[\\yY][^{}]*\}")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>")
_NEW_VOICE = "\0"  # No text holds it.
_SOUND = re.compile(r"\[[^\[\]]*\]|^[\0 -]*+\([^()]*+\) *+$|[♪♫]", re.MULTILINE)
_ASIDE = re.compile(r"\([^()]*\)")
_NEW_SPEAKER = re.compile(
    r"(?:\0 ?)?(?:(?:[-–—](?!\d)|>>+)\s*(?:[A-Z][A-Z .]+:\s+)?|[A-Z][A-Z .]+:(?:\s+|$))|\0 ?"
)
_ELLIPSIS = ("...", "…")
_SENTENCE_END = re.compile(r"[.!?。！？؟।…][\"'”’»«)\s]*$")


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def _recognise(head: Head, options: ReadOptions) -> Details | None:
    if _SIGNATURE.match(head.text):
        stated = _LANGUAGE.search(head.text.partition("-->")[0])
        return {"language": declared_language(stated and stated[1])}
    first = head.lines[head.lines[0].strip().isdecimal() :][:1]
    if first and _TIMING.match(first[0]):
        return {}
    # Something may stand above the first cue.
    timings = sum(bool(_TIMING.match(line)) for line in head.lines if "->" in line)
    is_named = options.format or head.has_suffix("srt|vtt")
    return {} if timings and (is_named or 5 * timings > len(head.lines) > 5) else None


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _cues(text: str, reader: SpanReader) -> Iterator[_Cue]:
    lines = [line.strip() for line in text.split("\n")]
    cue: _Cue | None = None
    is_aside = False
    for place, line in enumerate(lines):
        after_blank = not place or not lines[place - 1]
        before_timing = place + 1 < len(lines) and _TIMING.match(lines[place + 1])
        if timing := _TIMING.match(line):
            if cue:
                yield cue
            times = timing.groups("")
            cue, is_aside = _Cue(_seconds(*times[:4]), _seconds(*times[4:]), []), False
        elif after_blank and _NO_CUE.match(line):
            is_aside = True
        elif "-->" in line and line[0].isdecimal():
            reader.fault(place + 1, "not a cue's times, as in 00:00:01,000 --> 00:00:03,500.")
            is_aside = True
        elif line.isdecimal() and (before_timing or after_blank):
            continue  # a cue's number
        elif cue and not is_aside and not (before_timing and after_blank):
            cue.lines.append(line)
    if cue:
        yield cue


def _paragraphs(cues: Iterator[_Cue]) -> Iterator[str]:
    parts: list[str] = []
    last_line, last_end, voice = "", 0.0, ""

    def mark_voice(tag: re.Match[str]) -> str:
        nonlocal voice
        earlier, voice = voice, tag[1].strip()
        return "" if voice == earlier else f"\n{_NEW_VOICE}"

    def drop_sound(sound: re.Match[str]) -> str:
        if sound.re is _ASIDE and not sound[0].isupper():
            return sound[0]
        return f"\n{_NEW_VOICE}" if _NEW_VOICE in sound[0] else " "

    for cue in cues:
        marked = _VOICE.sub(mark_voice, "\n".join(cue.lines))
        spoken = decode_entities(_TAG.sub("", marked))
        spoken = _ASIDE.sub(drop_sound, _SOUND.sub(drop_sound, spoken))
        lines = [" ".join(line.split()) for line in spoken.split("\n") if line.strip()]
        # Rolling captions show a line again above the next, and for an instant between the two.
        is_rolling = len(lines) > 1 or cue.end - cue.start < 0.1
        if is_rolling and lines[:1] == [last_line] and cue.start - last_end < 0.1:
            del lines[0]
        for place, line in enumerate(lines):
            last_line = line.removeprefix(_NEW_VOICE).lstrip()
            speaker = _NEW_SPEAKER.match(line)
            line = line[speaker.end() :] if speaker else line
            ends = bool(speaker)
            if parts and not place and not speaker:
                goes_on = line.startswith(_ELLIPSIS) or line[0].islower()
                if cue.start - last_end > _PAUSE_SECONDS:
                    ends = True
                elif goes_on and parts[-1].endswith(_ELLIPSIS):
                    parts[-1], line = parts[-1].rstrip(".… "), line.lstrip(".… ")
                else:
                    ends = bool(_SENTENCE_END.search(parts[-1][-20:])) and not goes_on
            if ends and parts:
                yield " ".join(parts)
                parts = []
            if line:
                parts.append(line)
        last_end = cue.end
    if parts:
        yield " ".join(parts)


def _read(frames: Iterator[Frame], reader: SpanReader) -> Iterator[Document]:
    if (text := whole_text(frames, reader)) is not None:
        yield from file_document({}, list(_paragraphs(_cues(text, reader))), reader)


SUBTITLES = Format(("srt", "vtt"), _recognise, _read, splits=False)
