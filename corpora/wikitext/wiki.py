"""What the cleaner and the dump reader need to know about one wiki, and each language's words."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_FILE, _CATEGORY = 6, 14
MEDIA_SUFFIXES = (
    "jpg", "jpeg", "png", "gif", "svg", "tif", "tiff", "webp", "xcf", "bmp", "pdf", "djvu", "stl",
    "ogg", "oga", "ogv", "opus", "wav", "flac", "mp3", "mid", "midi", "webm", "mpg", "mpeg", "mp4",
)  # fmt: skip

_REDIRECT = re.compile(r"[\s\ufeff]*[#＃]([^\s:\[]{1,30})\s*(?::\s*)?\[\[")


@dataclass(frozen=True)
class Wiki:
    """A wiki's language code, the (number, name) pairs from its dump's header, and a user's
    rules for its templates, as `user_rules.read_rules` gives them."""

    language: str = "en"
    namespaces: tuple[tuple[int, str], ...] = ()
    rules: tuple[str, ...] = ()

    def is_redirect(self, text: str) -> bool:
        match = _REDIRECT.match(text)
        return match is not None and _fold(match[1]) in self._redirect_words

    def namespace_of(self, title: str) -> int:
        """The number of the title's namespace; 0 for an article, with or without a colon."""
        prefix, colon, _ = title.partition(":")
        return self._namespace_numbers.get(_fold(prefix), 0) if colon else 0

    def aliases_of(self, *namespaces: str) -> list[str]:
        """Every lower-case name that the namespaces with these canonical names have here."""
        numbers = [_CANONICAL_NAMESPACES[name] for name in namespaces]
        return [name for name, number in self._namespace_numbers.items() if number in numbers]

    @cached_property
    def base_language(self) -> str:
        """The language's code without its region or script."""
        return re.split("[-_]", self.language.lower())[0]

    @cached_property
    def _namespace_numbers(self) -> dict[str, int]:
        """By lower-case name or alias."""
        return {
            **dict.fromkeys(self._words("files"), _FILE),
            **dict.fromkeys(self._words("categories"), _CATEGORY),
            **_CANONICAL_NAMESPACES,
            **{_fold(name): number for number, name in self.namespaces if name},
        }

    @cached_property
    def closing_sections(self) -> frozenset[str]:
        """The lower-case titles of sections that hold links and sources, not prose."""
        return self._words("closing_sections")

    @cached_property
    def _redirect_words(self) -> frozenset[str]:
        return self._words("redirects")

    def _words(self, kind: str) -> frozenset[str]:
        tables = _LANGUAGES["en"], _LANGUAGES.get(self.base_language, _LANGUAGES["en"])
        return frozenset(
            _fold(word) for table in tables for word in getattr(table, kind).split(",") if word
        )


def _fold(name: str) -> str:
    # A Turkish capital İ would otherwise leave a combining dot behind.
    return " ".join(name.replace("_", " ").replace("İ", "i").lower().split())


class _Words(NamedTuple):
    """Separated by commas, and compared in lower case. The English ones hold on every wiki.

    A dump lists its namespace names, but not their aliases, and text from elsewhere lists none.
    """

    redirects: str
    files: str
    categories: str
    closing_sections: str


_LANGUAGES = {
    "en": _Words(
        "redirect",
        "file,image,media",
        "category",
        "see also,references,reference,external links,external link,further reading,notes,"
        "footnotes,endnotes,bibliography,sources,citations,works cited,notes and references,"
        "references and notes,references and sources,sources and references,notes and sources,"
        "references and further reading,references and external links,sources and external links,"
        "general references,cited sources,cited works,cited texts,explanatory notes,"
        "related pages,other websites,related links,additional reading,suggested reading,"
        "links,source,note,other sources,primary sources,secondary sources,sources cited,"
        "cited references,literature cited,additional references,external references,"
        "external sources,external sites,external resources,references and footnotes,"
        "footnotes and references,footnotes and sources,footnotes and citations,"
        "notes and citations,"
        "external links and references,further reading and external links,notes/references",
    ),
    "ar": _Words(
        "تحويل",
        "ملف,صورة",
        "تصنيف",
        "انظر أيضا,انظر أيضًا,انظر أيضاً,مراجع,المراجع,مصادر,المصادر,وصلات خارجية,روابط خارجية",
    ),
    "bg": _Words(
        "виж,пренасочване",
        "файл,картинка",
        "категория",
        "вижте също,източници,бележки,външни препратки,литература,библиография",
    ),
    "ca": _Words(
        "redirecció,redireccio",
        "fitxer,imatge",
        "categoria",
        "vegeu també,referències,notes,bibliografia,enllaços externs",
    ),
    "cs": _Words(
        "přesměruj",
        "soubor,obrázek",
        "kategorie",
        "odkazy,reference,poznámky,literatura,související články,externí odkazy",
    ),
    "da": _Words(
        "",
        "fil,billede",
        "kategori",
        "se også,referencer,noter,kilder,litteratur,eksterne henvisninger,eksterne links",
    ),
    "de": _Words(
        "weiterleitung",
        "datei,bild",
        "kategorie",
        "siehe auch,literatur,weblinks,einzelnachweise,anmerkungen,quellen,belege,fußnoten,"
        "einzelnachweise und anmerkungen",
    ),
    "el": _Words(
        "ανακατευθυνση,ανακατεύθυνση",
        "αρχείο,εικόνα",
        "κατηγορία",
        "δείτε επίσης,παραπομπές,σημειώσεις,πηγές,βιβλιογραφία,εξωτερικοί σύνδεσμοι",
    ),
    "es": _Words(
        "redirección,redireccion",
        "archivo,imagen",
        "categoría",
        "véase también,referencias,notas,bibliografía,enlaces externos,notas y referencias,fuentes",
    ),
    "et": _Words("suuna", "fail,pilt", "kategooria", "vaata ka,viited,kirjandus,välislingid"),
    "fa": _Words(
        "تغییرمسیر,تغییر_مسیر", "پرونده,تصویر", "رده", "جستارهای وابسته,منابع,پانویس,پیوند به بیرون"
    ),
    "fi": _Words(
        "ohjaus,uudelleenohjaus",
        "tiedosto,kuva",
        "luokka",
        "katso myös,lähteet,viitteet,kirjallisuutta,aiheesta muualla",
    ),
    "fo": _Words(
        "", "mynd", "bólkur", "sí eisini,keldur,kelda,ávísingar úteftir,slóðir úteftir,bókmentir"
    ),
    "fr": _Words(
        "redirection",
        "fichier",
        "catégorie",
        "voir aussi,notes et références,références,bibliographie,liens externes,lien externe,"
        "articles connexes,annexes",
    ),
    "he": _Words(
        "הפניה", "קובץ,תמונה", "קטגוריה", "ראו גם,לקריאה נוספת,קישורים חיצוניים,הערות שוליים"
    ),
    "hi": _Words("पुनर्प्रेषित,अनुप्रेषित", "चित्र", "श्रेणी", "इन्हें भी देखें,सन्दर्भ,संदर्भ,बाहरी कड़ियाँ"),
    "hr": _Words(
        "preusmjeri",
        "datoteka,slika",
        "kategorija",
        "vidi još,izvori,bilješke,literatura,vanjske poveznice",
    ),
    "hu": _Words(
        "átirányítás",
        "fájl,kép",
        "kategória",
        "lásd még,jegyzetek,források,további információk,kapcsolódó szócikkek,külső hivatkozások",
    ),
    "id": _Words(
        "alih",
        "berkas,gambar",
        "kategori",
        "lihat pula,lihat juga,referensi,catatan kaki,pranala luar,bacaan lanjutan",
    ),
    "it": _Words(
        "rinvia,rinvio,rimando",
        "immagine",
        "categoria",
        "note,bibliografia,voci correlate,altri progetti,collegamenti esterni,fonti",
    ),
    "ja": _Words(
        "転送,リダイレクト",
        "ファイル,画像",
        "カテゴリ",
        "脚注,注釈,出典,参考文献,関連項目,外部リンク",
    ),
    "ko": _Words("넘겨주기", "파일,그림", "분류", "같이 보기,각주,참고 문헌,외부 링크"),
    "nl": _Words(
        "doorverwijzing",
        "bestand,afbeelding",
        "categorie",
        "zie ook,externe links,externe link,bronnen,referenties,noten,voetnoten,literatuur",
    ),
    "no": _Words(
        "omdirigering",
        "fil,bilde",
        "kategori",
        "se også,referanser,noter,kilder,litteratur,eksterne lenker",
    ),
    "pl": _Words(
        "patrz,przekieruj,tam",
        "plik,grafika",
        "kategoria",
        "zobacz też,przypisy,uwagi,bibliografia,linki zewnętrzne",
    ),
    "pt": _Words(
        "redirecionamento",
        "ficheiro,arquivo,imagem",
        "categoria",
        "ver também,referências,notas,bibliografia,ligações externas,links externos",
    ),
    "ro": _Words(
        "redirecteaza",
        "fișier,fişier,imagine",
        "categorie",
        "vezi și,note,referințe,bibliografie,legături externe",
    ),
    "ru": _Words(
        "перенаправление,перенапр",
        "файл,изображение",
        "категория",
        "см. также,примечания,литература,ссылки,источники,библиография",
    ),
    "sk": _Words(
        "presmeruj",
        "súbor,obrázok",
        "kategória",
        "pozri aj,referencie,literatúra,iné projekty,externé odkazy",
    ),
    "sr": _Words(
        "преусмери,преусмјери,preusmeri",
        "датотека,слика,datoteka,slika",
        "категорија,kategorija",
        "види још,референце,извори,литература,спољашње везе",
    ),
    "sv": _Words(
        "omdirigering",
        "fil,bild",
        "kategori",
        "se även,referenser,noter,källor,litteratur,vidare läsning,externa länkar",
    ),
    "tr": _Words(
        "yönlendirme,yönlendir",
        "dosya,resim",
        "kategori",
        "ayrıca bakınız,kaynakça,kaynaklar,notlar,dış bağlantılar",
    ),
    "uk": _Words(
        "перенаправлення,перенаправление,перенапр",
        "файл,зображення,изображение",
        "категорія,категория",
        "див. також,примітки,джерела,література,посилання",
    ),
    "vi": _Words(
        "đổi", "tập tin,hình", "thể loại", "xem thêm,tham khảo,chú thích,đọc thêm,liên kết ngoài"
    ),
    "th": _Words("เปลี่ยนทาง", "ไฟล์,ภาพ", "หมวดหมู่", "ดูเพิ่ม,อ้างอิง,แหล่งข้อมูลอื่น,เชิงอรรถ,บรรณานุกรม"),
    "lo": _Words("", "ໄຟລ໌,ຮູບ", "ໝວດ", "ອ້າງອີງ,ເບິ່ງເພີ່ມ"),
    "km": _Words("បញ្ជូនបន្ត", "ឯកសារ,រូបភាព", "ចំណាត់ថ្នាក់ក្រុម", "ឯកសារយោង,មើលផងដែរ,តំណភ្ជាប់ខាងក្រៅ"),
    "my": _Words("", "ဖိုင်", "ကဏ္ဍ", "ကိုးကား,ပြင်ပလင့်ခ်များ"),
    "zh": _Words(
        "重定向",
        "文件,檔案,档案,图像,圖像",
        "分类,分類",
        "参见,參見,参考文献,參考文獻,参考资料,參考資料,注释,註釋,外部链接,外部連結",
    ),
}
_LANGUAGES["nb"] = _LANGUAGES["nn"] = _LANGUAGES["no"]

# The names that MediaWiki accepts on every wiki.
_CANONICAL_NAMESPACES = {
    "media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4,
    "project talk": 5, "wikipedia": 4, "wikipedia talk": 5, "file": 6, "file talk": 7, "image": 6,
    "image talk": 7, "mediawiki": 8, "mediawiki talk": 9, "template": 10, "template talk": 11,
    "help": 12, "help talk": 13, "category": 14, "category talk": 15,
}  # fmt: skip
