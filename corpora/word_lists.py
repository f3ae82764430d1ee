"""A user's own lists of words: stop words, and lemmas."""

import re
from collections.abc import Iterator

from corpora.errors import AnyPath, InputError
from corpora.files import open_text, read_rows
from corpora.log import log

MOST_LEMMAS = 2_000_000
_FORM_HEADERS = {"form", "forms", "word", "words", "wordform", "word form", "token"}

# Snowball's lists comment with a bar, most others with a hash.
_COMMENT = re.compile(r"(?:^|\s)(?:\||#(?!\w)).*")
_SEPARATORS = re.compile(r'[\t,;"]')
# More words than this between spaces are a row of a list, not a phrase.
_LONGEST_PHRASE = 6


def read_stop_words(path: AnyPath) -> set[str]:
    with open_text(path) as file:
        lines = [_COMMENT.sub("", line).strip() for line in file]
    entries = [
        (number, words)
        for number, line in enumerate(lines, 1)
        for entry in _SEPARATORS.split(line)
        if (words := entry.split())
    ]
    phrases = [entry for entry in entries if 1 < len(entry[1]) <= _LONGEST_PHRASE]
    every_word = [word for _, words in entries for word in words]
    if not phrases:
        return set(every_word)
    found = f"{path}, line {phrases[0][0]}: {' '.join(phrases[0][1])[:60]!r} is several words"
    if not any(map(_SEPARATORS.search, lines)):
        if len(entries) == 1 or len(every_word) >= _LONGEST_PHRASE * len(entries):
            return set(every_word)
        if all(len(words) > 1 for _, words in entries):
            log.warning(f"{found}, as is every line, so each word was taken as a stop word.")
            return set(every_word)
    log.warning(
        f"{found}, and a stop word is one. Such entries were left out ({len(phrases):,} in all). "
        "To stop each of their words, put it on a line of its own."
    )
    return {word for _, words in entries if not 1 < len(words) <= _LONGEST_PHRASE for word in words}


def read_lemmas(path: AnyPath) -> dict[str, str]:
    """Each form's lemma."""
    lemmas: dict[str, str] = {}
    for line, form, lemma in _lemma_rows(path):
        if lemmas.setdefault(form, lemma) != lemma:
            raise InputError(
                f"{path}, line {line:,}: {form[:40]!r} has the lemmas {lemmas[form][:40]!r} and "
                f"{lemma[:40]!r}. Keep one. If lemmas are in the first column, name the columns "
                "`lemma` and `form` in a first row."
            )
        if len(lemmas) > MOST_LEMMAS:
            raise InputError(f"{path} lists over {MOST_LEMMAS:,} forms. Keep those that you need.")
    if not lemmas:
        raise InputError(f"{path} lists no lemma. Put a form and its lemma on each line.")
    return lemmas


def _lemma_rows(path: AnyPath) -> Iterator[tuple[int, str, str]]:
    """From a table, from two words a line, or from AntConc's `lemma -> form,form`."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in read_rows(path).rows]
    rows = [(line, cells) for line, cells in rows if not re.match(r"#(?!\w)", cells[0])]
    rows = [
        (line, " ".join(c).split() if len(list(filter(None, c))) == 1 else c) for line, c in rows
    ]
    form_at, lemma_at, has_header = 0, 1, False
    for place, (_, cells) in enumerate(rows[:10]):
        names = [cell.casefold() for cell in cells]
        if "lemma" in names and (found := _FORM_HEADERS.intersection(names)):
            form_at, lemma_at = names.index(min(found)), names.index("lemma")
            rows, has_header = rows[place + 1 :], True
            break
    for line, cells in rows:
        lemma, arrow, forms = " ".join(cells).partition("->")
        if arrow and len(lemma.split()) == 1:
            yield from ((line, form, lemma.strip()) for form in forms.replace(",", " ").split())
            continue
        pair = [cells[at] for at in (form_at, lemma_at) if at < len(cells) and cells[at]]
        if len(pair) < 2 or " " in pair[0] or (any(cells[2:]) and not has_header):
            raise InputError(
                f"{path}, line {line:,}: expected one word and its lemma. If there is a title or "
                "there are more columns, name two of them `form` and `lemma` in a row above."
            )
        yield line, pair[0], pair[1]
