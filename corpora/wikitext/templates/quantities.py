"""Measurements and numbers. A measurement is given once, without its conversion."""

import re

from corpora.wikitext.templates.call import Call, Rule, join

# code: singular, plural if it is not the singular and "s", symbol if it is not the code
_UNIT_TABLE = """
km: kilometre; m: metre; cm: centimetre; mm: millimetre; um: micrometre,,µm; nm: nanometre;
mi: mile; smi: statute mile,,mi; nmi: nautical mile; yd: yard; ft: foot,feet; in: inch,inches;
foot: foot,foot,ft; feet: foot,feet,ft; mile: mile,,mi; miles: mile,,mi; fathom: fathom;
furlong: furlong; chain: chain; ly: light-year; pc: parsec; AU: astronomical unit;
km2: square kilometre; sqkm: square kilometre,,km2; m2: square metre; sqm: square metre,,m2;
cm2: square centimetre; ha: hectare; acre: acre,,acres; sqmi: square mile,,sq mi;
mi2: square mile,,sq mi; sqft: square foot,square feet,sq ft; ft2: square foot,square feet,sq ft;
sqyd: square yard,,sq yd; sqin: square inch,square inches,sq in;
km3: cubic kilometre; m3: cubic metre; cm3: cubic centimetre; cc: cubic centimetre;
cumi: cubic mile,,cu mi; cuyd: cubic yard,,cu yd; cuft: cubic foot,cubic feet,cu ft;
ft3: cubic foot,cubic feet,cu ft; cuin: cubic inch,cubic inches,cu in;
acre.ft: acre-foot,acre-feet,acre ft; acre ft: acre-foot,acre-feet; l: litre; L: litre;
ml: millilitre; USgal: US gallon,,US gal; usgal: US gallon,,US gal; gal: gallon;
impgal: imperial gallon,,imp gal; oilbbl: barrel,,bbl;
kg: kilogram; g: gram; mg: milligram; t: tonne; MT: metric ton,,t; LT: long ton,,long tons;
ST: short ton,,short tons; lb: pound; lbs: pound,,lb; oz: ounce; ozt: troy ounce; st: stone,stone;
km/h: kilometre per hour,kilometres per hour; kph: kilometre per hour,kilometres per hour,km/h;
mph: mile per hour,miles per hour; m/s: metre per second,metres per second;
ft/s: foot per second,feet per second; kn: knot; knot: knot,,kn;
m3/s: cubic metre per second,cubic metres per second;
cuft/s: cubic foot per second,cubic feet per second,cu ft/s;
W: watt; kW: kilowatt; MW: megawatt; GW: gigawatt; hp: horsepower,horsepower;
shp: shaft horsepower,shaft horsepower; ihp: indicated horsepower,indicated horsepower;
bhp: brake horsepower,brake horsepower; PS: metric horsepower,metric horsepower;
J: joule; kJ: kilojoule; MJ: megajoule; kWh: kilowatt-hour; kcal: kilocalorie; N: newton;
kN: kilonewton; lbf: pound-force,pounds-force; Pa: pascal; kPa: kilopascal; hPa: hectopascal;
MPa: megapascal; mbar: millibar; psi: pound per square inch,pounds per square inch;
inHg: inch of mercury,inches of mercury;
C: °C,°C,°C; F: °F,°F,°F; C-change: °C,°C,°C; F-change: °F,°F,°F;
PD/km2: inhabitant per square kilometre,inhabitants per square kilometre,per km2;
PD/sqkm: inhabitant per square kilometre,inhabitants per square kilometre,per km2;
PD/sqmi: inhabitant per square mile,inhabitants per square mile,per sq mi;
/km2: per square kilometre,per square kilometre; /sqmi: per square mile,per square mile
"""
_RANGES = {
    "-": "–", "–": "–", "&ndash;": "–", "to": " to ", "to(-)": " to ", "to-": " to ",
    "and": " and ", "and(-)": " and ", "or": " or ", "by": " by ", "x": " by ",
    "×": " × ", "xx": " × ", "*": "×", "+/-": " ± ", "±": " ± ", "+": " + ", ",": ", ",
    ", and": ", and ", ", or": ", or ", "to about": " to about ",
}  # fmt: skip
_MULTIPLES = {"e3": "thousand", "e6": "million", "e9": "billion"}
_NUMBER = re.compile(r"[-−+]?\.?\d")


def _read_unit(entry: str) -> tuple[str, tuple[str, str, str]]:
    code, _, forms = entry.strip().partition(": ")
    singular, plural, symbol, *_ = f"{forms},,".split(",")
    return code, (singular, plural or f"{singular}s", symbol or code)


_UNITS = dict(map(_read_unit, _UNIT_TABLE.split(";")))


def convert(call: Call) -> str:
    """{{convert|2|to|3|km}} and {{convert|6|ft|2|in}}, with the unit in words."""
    return _measurement(call, abbreviated=call["abbr"] in ("on", "in", "yes"))


def convert_briefly(call: Call) -> str:
    return _measurement(call, abbreviated=call["abbr"] != "off")


def measured_in(code: str) -> Rule:
    return lambda call: call[1] and _with_unit(call[1], code, call, call.says("abbr"))


def _measurement(call: Call, abbreviated: bool) -> str:
    amount, place = [call[1]], 2
    while call[place] in _RANGES:
        amount += _RANGES[call[place]], call[place + 1]
        place += 2
    words = [_with_unit("".join(amount), call[place], call, abbreviated)]
    # A number with no unit after it is the precision.
    while _NUMBER.match(call[place + 1]) and call[place + 2] in _UNITS:
        words.append(_with_unit(call[place + 1], call[place + 2], call, abbreviated))
        place += 2
    return " ".join(words)


def _with_unit(amount: str, code: str, call: Call, abbreviated: bool) -> str:
    if code[:2] in _MULTIPLES:
        amount, code = f"{amount} {_MULTIPLES[code[:2]]}", code[2:]
    singular, plural, symbol = _UNITS.get(code, (code, code, code))
    if abbreviated or singular == symbol == plural:
        return join(" ", (amount, symbol))
    if call.says("adj") or call.says("sing"):
        words = f"{amount}-{singular}"
    else:
        words = f"{amount} {singular if amount == '1' else plural}"
    return (
        words.replace("metre", "meter").replace("litre", "liter") if call["sp"] == "us" else words
    )


def height(call: Call) -> str:
    return " ".join(f"{call[unit]} {unit}" for unit in ("m", "cm", "ft", "in") if call[unit])


def fraction(call: Call) -> str:
    match call.positional:
        case [denominator]:
            return f"1/{denominator}"
        case [numerator, denominator]:
            return f"{numerator}/{denominator}"
        case [whole, numerator, denominator, *_]:
            return f"{whole} {numerator}/{denominator}"
    return "/"


def ordinal(call: Call) -> str:
    teen = call[1][-2:-1] == "1"
    return call[1] + ("th" if teen else {"1": "st", "2": "nd", "3": "rd"}.get(call[1][-1:], "th"))


def value(call: Call) -> str:
    """{{val|1.2|0.1|e=5|u=m}}"""
    error = call[2] if call[2].startswith("(") or call[3] else call[2] and f"±{call[2]}"
    power = call["e"] and f"×10^{call['e']}"
    unit = join("/", (call.first("u", "ul"), call.first("up", "upl")))
    return join(" ", (call["p"] + call[1] + error + call[3] + power + call["s"], unit))


def coordinates(call: Call) -> str:
    """Those shown only beside the title are not part of any sentence."""
    if call["display"] in ("title", "t"):
        return ""
    parts = [part for part in call.positional if _NUMBER.match(part) or part in tuple("NSEW")]
    if len(parts) == 2:
        return ", ".join(parts)
    words, signs = [], iter("°′″")
    for part in parts:
        if part.isalpha():
            words.append(f"{part} ")
            signs = iter("°′″")
        else:
            words.append(part + next(signs, ""))
    return "".join(words).rstrip()
