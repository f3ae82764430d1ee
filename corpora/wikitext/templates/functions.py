"""MediaWiki's parser functions that choose among their arguments."""

from corpora.wikitext.templates.call import Call, trim


def _part(call: Call, place: int) -> str:
    # A parser function has no named arguments: an equals sign is text.
    return trim(call.parts[place]) if place < len(call.parts) else ""


def if_given(call: Call) -> str:
    return _part(call, 1 if _part(call, 0) else 2)


def if_equal(call: Call) -> str:
    return _part(call, 2 if _part(call, 0) == _part(call, 1) else 3)


def switch(call: Call) -> str:
    wanted, matched, default = _part(call, 0), False, ""
    for place, part in enumerate(call.parts[1:], 2):
        case, equals, result = map(trim, part.partition("="))
        matched |= case == wanted
        if equals and matched:
            return result
        if case == "#default":
            default = result
        elif not equals and place == len(call.parts):
            default = case
    return default
