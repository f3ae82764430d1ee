import json
import random
from collections import Counter
from pathlib import Path

import pytest

from corpora.wikitext import Wiki, clean
from corpora.wikitext.templates import MAX_NESTING, TABLES, templates_of

ENGLISH = {
    "{{convert|14|km|mi}}": "14 kilometres",
    "{{Convert|1|ft|0}}": "1 foot",
    "{{convert|2|to|3|m|ft|sp=us}}": "2 to 3 meters",
    "{{convert|6|ft|2|in|m|abbr=on}}": "6 ft 2 in",
    "{{convert|30|m|adj=on}}": "30-metre",
    "{{convert|-5|C|F}}": "-5 °C",
    "{{convert|2|e6acre}}": "2 million acres",
    "{{convert|3|furlong/wk}}": "3 furlong/wk",
    "{{cvt|5|-|7|sqmi}}": "5–7 sq mi",
    "{{km to mi|8}}": "8 kilometres",
    "2{{frac|1|2}}, {{frac|3|1|4}}, {{frac|8}}": "2 1/2, 3 1/4, 1/8",
    "{{val|1.2|0.1|e=5|u=m}}": "1.2±0.1×10^5 m",
    "{{ordinal|12}} {{ordinal|22}}": "12th 22nd",
    "{{US$|5 million}}": "US$5 million",
    "{{coord|8|55|N|67|25|W|type:city}}{{coord|1|2|display=title}}": "8°55′N 67°25′W",
    "{{birth date and age|1950|03|04}}": "March 4, 1950",
    "{{Start_date|1950|3|4|df=y}}": "4 March 1950",
    "{{date|2001-02-03}}": "3 February 2001",
    "{{As of|2019|5}} {{as of|2020|since=y|lc=y}}": "As of May 2019 since 2020",
    "{{circa}} 1740, {{c.|1750}}": "c. 1740, c. 1750",
    "{{lang-de|links=no|Mühle}} {{transl|ar|ALA|nahr}}": "Mühle nahr",
    "{{lang|fr|2=a = b}}": "a = b",
    "{{nihongo|Hall|館|kan}} {{nihongo||館|kan}}": "Hall (館, kan) 館 (kan)",
    "{{ill|de|Varnel Mill|Mühle}}": "Varnel Mill",
    "{{nowrap|E = mc}}{{small| x}} {{nobr|1=a=b}}": "E = mc x a=b",
    "{{Template:Nowrap|{{small|{{lang|la|ave}}}}}}": "ave",
    "A {{quote|author=B|text=C.\n\nD.}} e": "A\nC.\nD.\ne",
    "A{{efn|B.\n\nC.}} d": "A d",
    "{{ubl|a|b}}": "a\nb",
    "{{HMS|Hood|51|6}}, {{USS|Maine|ACR-1}}": "HMS Hood, USS Maine (ACR-1)",
    "''Ark''{{'s}} {{chem|H|2|O}}{{mdash}}a{{!}}b": "Ark's H2O—a|b",
    "{{#if:x|a|b}} {{#ifeq:1|2|c|d}} {{#switch:e|e|f=g|h}} {{#switch:i|j=k|l}}": "a d g l",
    "{{uc:a}}{{#expr:1+1}}{{unknown|b}}": "A",
}
GERMAN = {
    "{{enS|mill}}, {{Höhe|512|DE-NN}}, {{convert|3|km}}": "englisch mill, 512 m, 3 km",
    "{{Vorlage:FormatDate|2001-03-04}}": "4. März 2001",
    "{{Zitat|Text=Es klappert.|Autor=A}}": "Es klappert.",
}
ITALIAN = {
    "{{Bio\n|Nome = Ada\n|Cognome = Neri\n|Sesso = F\n|LuogoNascita = Pisa\n|AnnoNascita = 1900\n"
    "|AnnoMorte = 1980\n|Attività = pittrice\n|Attività2 = poetessa\n|Nazionalità = italiana\n}}": (
        "Ada Neri (Pisa, 1900 – 1980) è stata una pittrice e poetessa italiana."
    ),
    "{{citazione necessaria|È alto}} {{M|3|k|m}}{{ca}}": "È alto 3 km",
}
FRENCH = {
    "Des rues, des ponts{{etc.}} Fin": "Des rues, des ponts etc. Fin",
    "{{unité|814|km|2}}, {{unité|3|à=5.5|m}}, {{heure|4|30}}": "814 km2, 3 à 5,5 m, 4 h 30",
    "{{date|29 9 2019}}, {{date-|1|5|1901|en musique}}": "29 septembre 2019, 1er mai 1901",
    "{{s2-|XV|e|XVI|e}}, {{-s|I}}": "XVe et XVIe siècles, Ier siècle av. J.-C.",
    "7{{e}}, {{XIXe siècle}}, [[O|Otton {{Ier}}]] {{vi}}": "7e, XIXe siècle, Otton Ier",
    "{{Lien|langue=en|trad=Mill|fr=Moulin}} {{refnec|ancien}}{{note|Un mot.}}": "Moulin ancien",
}
OTHERS = {
    "es": {"{{siglo|V|a|s}}, {{fecha|3|5|1901}}": "siglo V a. C., 3 de mayo de 1901"},
    "pt": {"{{séc|XIII}} {{Citação|Caiu.|Ana}}": "século XIII\nCaiu."},
    "ru": {"{{Не Переведено 5|Мост|моста|en|Bridge}} {{дата|3|5|1901}}": "моста 3 мая 1901"},
    "nl": {"{{citaat|Hij viel.|Anna}}{{Bron?||2019|04|15}}": "Hij viel."},
    "pl": {"{{fakt|Młyn|data=2019-04}} ({{ang.|mill}}) {{lang|de|en}}": "Młyn (ang. mill)"},
    "zh": {
        "在{{tsl|en|Mill|磨坊}}-{zh-hans:旧; zh-hant:舊}--{H|zh-cn:a; zh-tw:b;}-": "在磨坊旧",
        "{{nowrap|-{A|zh-cn:a&amp;b;zh-tw:c}-}} -{d=>zh-tw:e;}- -{R|zh:f}-": "a&b d zh:f",
    },
    "sr": {"-{Berlin}- -{{{lang|de|Spree}}}- -{a -{b}-}-{{circa}}": "Berlin Spree a b"},
}
# On a wiki with no table.
UNLISTED = {
    "a {{x|46|km}} b {{x|14|km|mi}} c {{x|3|maig|1901}}.": "a 46 km b 14 km c 3 maig 1901.",
    "a (''{{x|la|Mola}}'') l'{{x|Ebre|riu}} {{veac|XII}}": "a (Mola) l'Ebre veac XII",
    "{{HMZS|Ark}} sank. {{x|Owl}} too. {{x|Other uses}} It": "HMZS Ark sank. Owl too. It",
    "北に{{x|水車|de|Mühle}}。{{x|山田}}次に{{x|3}}台{{x|Mill}}と": "北に水車。次に3台と",
    "כפר (ב{{x|Mill}})": "כפר (בMill)",
    "He wrote:\n{{x|The mill fell.|Ann}}\n{{x|It is a stub.}}": "He wrote:\nThe mill fell.",
    "a{{x|note}} b.{{x|note}} c <ref/>{{x|12}} d {{x|This is a note.}} e": "a b. c d e",
    "a {{x|Lee|1990}} b {{x|Lee|p=3}} c {{x|Lee, p. 3}} d {{x|http://e.example|f}}": "a b c d",
    "a {{Ref-x|b}} {{Lähde?|c}} {{x|date=May}} {{x|d.ogg|listen}} {{x|ˈmɪl}} {{x|de}}": "a",
    "[[A {{x|b}}|c]] [http://d.example/{{x|e}}/f g] h {{Population X|i}}": "c g h",
    "[[Attēls:A.JPG|b [[c]]]] [[Bilde:d|20px|e]] [[Zero: Two|f]] [[G: h.i]]": "f G: h.i",
}
TEXTS = {"en": ENGLISH, "de": GERMAN, "it": ITALIAN, "fr": FRENCH, **OTHERS, "xx": UNLISTED}
CASES = Path(__file__).with_name("template_cases.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda case: case["id"])
def test_templates_of_many_wikis(case):
    prose = " ".join(clean(case["wikitext"], Wiki(case["language"])).split())
    assert [text for text in case["keep"] if text not in prose] == []
    assert [text for text in case["drop"] if text in prose] == []


def test_english_words_reach_no_other_wiki():
    for language in TABLES.keys() - {"en", "simple"} | {"xx"}:
        assert clean("{{as of|2019}}\n\n{{birth date|1950|3|4}}", Wiki(language)) == ""


def test_losses_are_counted_and_notes_are_not():
    dropped = Counter()
    clean("{{Box|a}}\nIt is {{Tide_now}} or {{tide now}} 4{{gap}}m.{{x|b}} {{cn}}", dropped=dropped)
    assert dropped == {"tide now": 2, "gap": 1}


@pytest.mark.parametrize(
    ("language", "wikitext", "prose"),
    [(language, *case) for language, cases in TEXTS.items() for case in cases.items()],
)
def test_words_of_templates(language, wikitext, prose):
    assert clean(wikitext, Wiki(language)) == prose


def test_nesting_limit():
    def nested(depth):
        return "A " + "{{nowrap|" * depth + "b" + "}}" * depth

    assert clean(nested(MAX_NESTING)) == "A b"
    assert clean(nested(MAX_NESTING + 1)) == "A"
    assert clean("A " + "{{x|" * 100_000 + "}}" * 100_000 + " b") == "A b"


@pytest.mark.parametrize(
    "language", ["en", "de", "it", "fr", "es", "pt", "ru", "nl", "pl", "ja", "zh"]
)
def test_every_rule_takes_any_arguments_and_repeats_none(language):
    # A rule that repeated an argument would double the text at each level of nesting.
    generator = random.Random(0)
    arguments = ["", "1", "2", "13", "²", "to", "km", "e6", "N", "2001-02-03", "df=y", "=", "time"]
    for name in templates_of(language):
        for count in range(6):
            parts = generator.choices(arguments, k=count)
            parts.insert(generator.randint(0, count), "zq")
            prose = clean("{{" + "|".join([name, *parts]) + "}}", Wiki(language))
            assert prose.count("zq") <= 1 and "{{" not in prose, name
