"""The words that differ from one Wikipedia to the next.

Words are separated by commas and compared in lower case. A dump lists its own namespace names, but
not their aliases, and text from elsewhere lists none. The English words hold on every wiki.
"""

from typing import NamedTuple


class LocalWords(NamedTuple):
    redirects: str
    files: str
    categories: str
    closing_sections: str


LANGUAGES = {
    "en": LocalWords(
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
    "ar": LocalWords(
        "تحويل",
        "ملف,صورة",
        "تصنيف",
        "انظر أيضا,انظر أيضًا,انظر أيضاً,مراجع,المراجع,مصادر,المصادر,وصلات خارجية,روابط خارجية",
    ),
    "bg": LocalWords(
        "виж,пренасочване",
        "файл,картинка",
        "категория",
        "вижте също,източници,бележки,външни препратки,литература,библиография",
    ),
    "ca": LocalWords(
        "redirecció,redireccio",
        "fitxer,imatge",
        "categoria",
        "vegeu també,referències,notes,bibliografia,enllaços externs",
    ),
    "cs": LocalWords(
        "přesměruj",
        "soubor,obrázek",
        "kategorie",
        "odkazy,reference,poznámky,literatura,související články,externí odkazy",
    ),
    "da": LocalWords(
        "",
        "fil,billede",
        "kategori",
        "se også,referencer,noter,kilder,litteratur,eksterne henvisninger,eksterne links",
    ),
    "de": LocalWords(
        "weiterleitung",
        "datei,bild",
        "kategorie",
        "siehe auch,literatur,weblinks,einzelnachweise,anmerkungen,quellen,belege,fußnoten,"
        "einzelnachweise und anmerkungen",
    ),
    "el": LocalWords(
        "ανακατευθυνση,ανακατεύθυνση",
        "αρχείο,εικόνα",
        "κατηγορία",
        "δείτε επίσης,παραπομπές,σημειώσεις,πηγές,βιβλιογραφία,εξωτερικοί σύνδεσμοι",
    ),
    "es": LocalWords(
        "redirección,redireccion",
        "archivo,imagen",
        "categoría",
        "véase también,referencias,notas,bibliografía,enlaces externos,notas y referencias,fuentes",
    ),
    "et": LocalWords("suuna", "fail,pilt", "kategooria", "vaata ka,viited,kirjandus,välislingid"),
    "fa": LocalWords(
        "تغییرمسیر,تغییر_مسیر", "پرونده,تصویر", "رده", "جستارهای وابسته,منابع,پانویس,پیوند به بیرون"
    ),
    "fi": LocalWords(
        "ohjaus,uudelleenohjaus",
        "tiedosto,kuva",
        "luokka",
        "katso myös,lähteet,viitteet,kirjallisuutta,aiheesta muualla",
    ),
    "fo": LocalWords(
        "", "mynd", "bólkur", "sí eisini,keldur,kelda,ávísingar úteftir,slóðir úteftir,bókmentir"
    ),
    "fr": LocalWords(
        "redirection",
        "fichier",
        "catégorie",
        "voir aussi,notes et références,références,bibliographie,liens externes,lien externe,"
        "articles connexes,annexes",
    ),
    "he": LocalWords(
        "הפניה", "קובץ,תמונה", "קטגוריה", "ראו גם,לקריאה נוספת,קישורים חיצוניים,הערות שוליים"
    ),
    "hi": LocalWords("पुनर्प्रेषित,अनुप्रेषित", "चित्र", "श्रेणी", "इन्हें भी देखें,सन्दर्भ,संदर्भ,बाहरी कड़ियाँ"),
    "hr": LocalWords(
        "preusmjeri",
        "datoteka,slika",
        "kategorija",
        "vidi još,izvori,bilješke,literatura,vanjske poveznice",
    ),
    "hu": LocalWords(
        "átirányítás",
        "fájl,kép",
        "kategória",
        "lásd még,jegyzetek,források,további információk,kapcsolódó szócikkek,külső hivatkozások",
    ),
    "id": LocalWords(
        "alih",
        "berkas,gambar",
        "kategori",
        "lihat pula,lihat juga,referensi,catatan kaki,pranala luar,bacaan lanjutan",
    ),
    "it": LocalWords(
        "rinvia,rinvio,rimando",
        "immagine",
        "categoria",
        "note,bibliografia,voci correlate,altri progetti,collegamenti esterni,fonti",
    ),
    "ja": LocalWords(
        "転送,リダイレクト",
        "ファイル,画像",
        "カテゴリ",
        "脚注,注釈,出典,参考文献,関連項目,外部リンク",
    ),
    "ko": LocalWords("넘겨주기", "파일,그림", "분류", "같이 보기,각주,참고 문헌,외부 링크"),
    "nl": LocalWords(
        "doorverwijzing",
        "bestand,afbeelding",
        "categorie",
        "zie ook,externe links,externe link,bronnen,referenties,noten,voetnoten,literatuur",
    ),
    "no": LocalWords(
        "omdirigering",
        "fil,bilde",
        "kategori",
        "se også,referanser,noter,kilder,litteratur,eksterne lenker",
    ),
    "pl": LocalWords(
        "patrz,przekieruj,tam",
        "plik,grafika",
        "kategoria",
        "zobacz też,przypisy,uwagi,bibliografia,linki zewnętrzne",
    ),
    "pt": LocalWords(
        "redirecionamento",
        "ficheiro,arquivo,imagem",
        "categoria",
        "ver também,referências,notas,bibliografia,ligações externas,links externos",
    ),
    "ro": LocalWords(
        "redirecteaza",
        "fișier,fişier,imagine",
        "categorie",
        "vezi și,note,referințe,bibliografie,legături externe",
    ),
    "ru": LocalWords(
        "перенаправление,перенапр",
        "файл,изображение",
        "категория",
        "см. также,примечания,литература,ссылки,источники,библиография",
    ),
    "sk": LocalWords(
        "presmeruj",
        "súbor,obrázok",
        "kategória",
        "pozri aj,referencie,literatúra,iné projekty,externé odkazy",
    ),
    "sr": LocalWords(
        "преусмери,преусмјери,preusmeri",
        "датотека,слика,datoteka,slika",
        "категорија,kategorija",
        "види још,референце,извори,литература,спољашње везе",
    ),
    "sv": LocalWords(
        "omdirigering",
        "fil,bild",
        "kategori",
        "se även,referenser,noter,källor,litteratur,vidare läsning,externa länkar",
    ),
    "tr": LocalWords(
        "yönlendirme,yönlendir",
        "dosya,resim",
        "kategori",
        "ayrıca bakınız,kaynakça,kaynaklar,notlar,dış bağlantılar",
    ),
    "uk": LocalWords(
        "перенаправлення,перенаправление,перенапр",
        "файл,зображення,изображение",
        "категорія,категория",
        "див. також,примітки,джерела,література,посилання",
    ),
    "vi": LocalWords(
        "đổi", "tập tin,hình", "thể loại", "xem thêm,tham khảo,chú thích,đọc thêm,liên kết ngoài"
    ),
    "zh": LocalWords(
        "重定向",
        "文件,檔案,档案,图像,圖像",
        "分类,分類",
        "参见,參見,参考文献,參考文獻,参考资料,參考資料,注释,註釋,外部链接,外部連結",
    ),
}
LANGUAGES["nb"] = LANGUAGES["nn"] = LANGUAGES["no"]

# The names that MediaWiki accepts on every wiki.
CANONICAL_NAMESPACES = {
    "media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4,
    "project talk": 5, "wikipedia": 4, "wikipedia talk": 5, "file": 6, "file talk": 7, "image": 6,
    "image talk": 7, "mediawiki": 8, "mediawiki talk": 9, "template": 10, "template talk": 11,
    "help": 12, "help talk": 13, "category": 14, "category talk": 15,
}  # fmt: skip
