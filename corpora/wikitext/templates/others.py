"""What the general rule cannot tell on further wikis, in the form that `common` describes.

That is a quotation, which looks like a note, and a link whose label is not its first argument.
"""

from corpora.wikitext.templates.call import Rule, glossed, quotation
from corpora.wikitext.templates.quantities import convert_briefly
from corpora.wikitext.templates.russian import red_link

_QUOTATIONS = {
    "ar": "اقتباس, اقتباس خاص", "bg": "цитат", "ca": "cita, citació", "cs": "citát", "da": "citat",
    "el": "απόσπασμα", "eo": "citaĵo", "fa": "نقل قول, گفتاورد", "fi": "sitaatti", "gl": "cita",
    "he": "ציטוט", "hr": "citat", "hu": "idézet", "id": "kutipan", "ja": "引用", "ko": "인용문",
    "nb": "sitat", "nn": "sitat", "no": "sitat", "ro": "citat", "sk": "citát", "sl": "citat",
    "sr": "цитат, citat", "sv": "citat", "tr": "alıntı", "uk": "цитата", "zh": "引文",
    "th": "คำพูด, อัญพจน์", "lo": "ຄຳເວົ້າ", "km": "សម្រង់", "my": "ကိုးကားချက်",
}  # fmt: skip
QUOTATIONS = ",".join(_QUOTATIONS.values())


def _date(*signs: str) -> Rule:
    """From a year, a month and a day, of which the last may be missing."""
    return lambda call: "".join(call[at] + it for at, it in enumerate(signs, 1) if call[at]).strip()


_FURTHER: dict[str, dict[str, str | Rule]] = {
    "ca": {"segle": "segle {1}", "mida, versaleta": "{1}"},
    "cs": {"cizojazyčně, vjazyce2": "{2}"},
    "he": {"ציטוטון": "{1}"},
    "ja": {
        "仮リンク": "{label|1}",
        "読み仮名, 読み仮名 ruby不使用": lambda call: glossed(call[1], call[2]),
        "ルビ, 要出典範囲, 要検証範囲, 独自研究範囲": "{1}",
        "補助漢字フォント, JIS2004フォント, 拡張漢字": "{1}",
        "和暦": "{1}年",
        "生年月日と年齢, 死亡年月日と没年齢, 日付": _date("年", "月", "日"),
        "要出典, 誰, いつ, 要検証, 要ページ番号, リンク切れ, 出典無効": "",
    },
    "ko": {
        "llang": "{2}",
        "임시링크, 루비, 한자": "{label|1}",
        "출생일, 출생일과 나이, 사망일과 나이, 시작 날짜": _date("년 ", "월 ", "일"),
        "단위 변환, 변환": convert_briefly,
        "출처, 출처 필요, 언제, 누가, 깨진 링크": "",
    },
    "th": {
        "ญี่ปุ่น, จีน, เกาหลี": "{1|c|s|t}",
        "แปลง, แปลงหน่วย": convert_briefly,
        "อ้างอิง, ต้องการอ้างอิง, ลิงก์เสีย": "",
    },
    "uk": {"нп, нп5, iw, не перекладено": red_link},
    "zh": {
        "link-, ilh, le, lj": "{d|3|1}",
        "tsl, translink": "{4|3|2}",
        "noteTA, 來源請求, 来源请求, 誰, 谁, 何時, 何时, 失效連結, 失效链接": "",
        "僻字, 注音, 專名號, 专名号, 書名號, 书名号, 地區用詞, 地区用词": "{1|cn|tw|hk}",
        "bd": "{1}{2}[－{3}{4}]",
        "出生日期, 出生日期與年齡, 出生日期与年龄": _date("年", "月", "日"),
    },
}
_TEXT = quotation("text", "tekst", "teksti", "текст", "citat", "sitat", "תוכן", 1)

TABLES: dict[str, dict[str, str | Rule]] = {
    language: {names: _TEXT, **_FURTHER.get(language, {})}
    for language, names in _QUOTATIONS.items()
}
