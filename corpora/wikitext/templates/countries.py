"""Countries, whose templates are named after their codes or after themselves."""

# Each name follows its codes: that of ISO 3166, then those of sport where they differ.
_ENGLISH = """
AFG Afghanistan; ALB Albania; DZA ALG Algeria; AND Andorra; AGO ANG Angola; ARG Argentina;
ARM Armenia; AUS Australia; AUT Austria; AZE Azerbaijan; BHS BAH Bahamas; BHR Bahrain;
BGD BAN Bangladesh; BRB Barbados; BLR Belarus; BEL Belgium; BOL Bolivia;
BIH Bosnia and Herzegovina; BWA BOT Botswana; BRA Brazil; BGR BUL Bulgaria; KHM Cambodia;
CMR Cameroon; CAN Canada; CHL CHI Chile; CHN PRC China; COL Colombia; CRI CRC Costa Rica;
HRV CRO Croatia; CUB Cuba; CYP Cyprus; CZE Czech Republic; TCH Czechoslovakia; DNK DEN Denmark;
DOM Dominican Republic; GDR DDR East Germany; ECU Ecuador; EGY Egypt; SLV El Salvador;
ENG England; EST Estonia; ETH Ethiopia; FJI FIJ Fiji; FIN Finland; FRA France; GEO Georgia;
DEU GER Germany; GHA Ghana; GRC GRE Greece; GTM GUA Guatemala; HTI HAI Haiti; HND HON Honduras;
HKG Hong Kong; HUN Hungary; ISL Iceland; IND India; IDN INA Indonesia; IRN IRI Iran; IRQ Iraq;
IRL Ireland; ISR Israel; ITA Italy; CIV Ivory Coast; JAM Jamaica; JPN Japan; JOR Jordan;
KAZ Kazakhstan; KEN Kenya; KWT KUW Kuwait; KGZ Kyrgyzstan; LAO Laos; LVA LAT Latvia;
LBN Lebanon; LBY Libya; LIE Liechtenstein; LTU Lithuania; LUX Luxembourg; MDG Madagascar;
MYS MAS Malaysia; MLI Mali; MLT Malta; MEX Mexico; MDA Moldova; MCO MON Monaco; MNG MGL Mongolia;
MNE Montenegro; MAR Morocco; MOZ Mozambique; MMR Myanmar; NAM Namibia; NPL NEP Nepal;
NLD NED Netherlands; NZL New Zealand; NIC Nicaragua; NGA NGR Nigeria; PRK North Korea;
MKD North Macedonia; NIR Northern Ireland; NOR Norway; OMN Oman; PAK Pakistan; PAN Panama;
PNG Papua New Guinea; PRY PAR Paraguay; PER Peru; PHL PHI Philippines; POL Poland;
PRT POR Portugal; PRI PUR Puerto Rico; QAT Qatar; ROU ROM Romania; RUS Russia; RWA Rwanda;
WSM SAM Samoa; SMR San Marino; SAU KSA Saudi Arabia; SCO Scotland; SEN Senegal; SRB Serbia;
SGP SIN Singapore; SVK Slovakia; SVN SLO Slovenia; ZAF RSA South Africa; KOR South Korea;
URS USSR Soviet Union; ESP Spain; LKA SRI Sri Lanka; SDN Sudan; SWE Sweden; CHE SUI Switzerland;
SYR Syria; TWN Taiwan; TJK Tajikistan; TZA TAN Tanzania; THA Thailand; TON TGA Tonga;
TTO TRI Trinidad and Tobago; TUN Tunisia; TUR Turkey; TKM Turkmenistan; UGA Uganda; UKR Ukraine;
ARE UAE United Arab Emirates; GBR UK United Kingdom; USA US United States; URY URU Uruguay;
UZB Uzbekistan; VEN Venezuela; VNM VIE Vietnam; WAL Wales; FRG West Germany; YEM Yemen;
YUG Yugoslavia; ZMB ZAM Zambia; ZWE ZIM Zimbabwe
"""
ENGLISH_NAMES = {
    code: " ".join(word for word in entry.split() if not word.isupper())
    for entry in _ENGLISH.split(";")
    for code in filter(str.isupper, entry.split())
}

RUSSIAN_NAMES = (
    "Австралия, Австрия, Азербайджан, Албания, Алжир, Англия, Аргентина, Армения, Белоруссия,"
    "Бельгия, Болгария, Бразилия, Великобритания, Венгрия, Венесуэла, Вьетнам, ГДР, Германия,"
    "Греция, Грузия, Дания, Египет, Израиль, Индия, Индонезия, Ирак, Иран, Ирландия, Исландия,"
    "Испания, Италия, Казахстан, Канада, Кипр, Киргизия, Китай, КНДР, КНР, Колумбия, Куба, Латвия,"
    "Литва, Люксембург, Марокко, Мексика, Молдавия, Монголия, Намибия, Нигерия, Нидерланды,"
    "Новая Зеландия, Норвегия, Пакистан, Перу, Польша, Португалия, Республика Корея, Россия,"
    "Румыния, Сербия, Сирия, Словакия, Словения, СССР, США, Таджикистан, Таиланд, Тунис, Туркмения,"
    "Турция, Узбекистан, Украина, Уругвай, Финляндия, Франция, ФРГ, Хорватия, Черногория, Чехия,"
    "Чехословакия, Чили, Швейцария, Швеция, Шотландия, Эстония, ЮАР, Югославия, Япония"
)
