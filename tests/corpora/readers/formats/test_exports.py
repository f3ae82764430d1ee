import io
import zipfile

import pytest

from corpora.errors import InputError
from corpora.files.csv_tables import read_rows
from tests.corpora.readers.samples import workbook

RECORDS = {
    "wos": "PT J\nAU Ash, A\n   Elm, B\nTI Moss on\n   roofs\nSO Botany\nAB It grew in\n"
    "   ER wards.\nDI 10.1000/x\nPY 2016\nER\n\n",
    "ris": "TY  - JOUR\nA1  - Ash, A\nA1  - Elm, B\nT1  - Moss on roofs\nJO  - Botany\n"
    "N2  - It grew in\nER wards.\nY1  - 2016/03//\nDO  - https://doi.org/10.1000/x\nER  - \n\n",
    "medline": "PMID- 1\nDP  - 2016 Mar\nTI  - Moss on\n      roofs\nAB  - It grew in\n"
    "      ER wards.\nAU  - Ash, A\nAU  - Elm, B\nTA  - Botany\nAID - S1 [pii]\n"
    "AID - 10.1000/x [doi]\n\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", RECORDS)
def test_records(read, shard_size, name, line_end):
    shard_size(700)
    found = read((RECORDS[name] * 40).replace("\n", line_end))
    assert found.paragraphs == ["Moss on roofs", "It grew in ER wards."] * 40
    fields = {"year": "2016", "authors": "Ash, A; Elm, B", "source": "Botany", "doi": "10.1000/x"}
    assert all(fields.items() <= document.fields.items() for document in found.documents)
    assert len(found.documents) == 40 and len(found.plan.shards) > 1
    assert read(RECORDS[name], format=name, text_fields=("Title",)).paragraphs == ["Moss on roofs"]


def test_a_record_that_is_cut_short(read):
    with pytest.raises(InputError, match="line 14: the file ends before this record's ER"):
        read("Provider: A\n" + RECORDS["ris"] + "TY  - JOUR\nT1  - Mo")


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/23, 6:02\u202fPM - ",
        "14.03.23, 18:02 - ",
        "14/3/2023, 6:02 p. m. - ",
        "14/03/2023 à 18:02 - ",
        "14.3.2023 klo 18.02 - ",
        "14-03-2023 18:02 - ",
        "2023/3/14 下午6:02 - ",
        "2023. 3. 14. 오후 6:02 - ",
        "[14/03/2023, 18:02:11] ",
        "\u200e[3/14/23, 6:02:11 PM] ~\u202f",
        "[6:02 PM, 3/14/2023] ",
    ],
)
def test_chats(read, stamp):
    messages = [
        'Ann changed the subject to "a: b"',
        "Ann: See a.pdf (page two)\nat 7: sharp <This message was edited>",
        "Bo: <Medien ausgeschlossen>",
        "Bo: \u200eimage omitted",
        "Bo: IMG-20230314-WA0001.jpg (Datei angehängt)\nLook <3",
    ]
    chat = "".join(f"{stamp}{message}\n" for message in messages)
    found = read(chat)
    assert found.paragraphs == ["See a.pdf (page two)", "at 7: sharp", "Look <3"]
    assert [(each.fields["sender"], each.fields["date"]) for each in found.documents] == [
        ("Ann", "2023-03-14"),
        ("Bo", "2023-03-14"),
    ]
    assert found.report.left_out["notices and placeholders in chats"] == 5
    assert len(read(chat, verbatim=True).documents) == 5


@pytest.mark.parametrize(
    ("written", "dates"),
    [(["3/4/23", "1/5/23"], ["2023-04-03", "2023-05-01"]), (["3/4/23"], ["3/4/23"])],
)
def test_the_order_of_day_and_month_is_not_guessed(read, written, dates):
    found = read("".join(f"{day}, 18:02 - Ann: Hello\n" for day in written))
    assert [document.fields["date"] for document in found.documents] == dates


@pytest.mark.parametrize("line", ["14/03/2023 18:02 - I ran.", "[2023-03-14 18:02:11] INFO: up"])
def test_a_diary_or_a_log_is_no_chat(read, line):
    assert read(f"{line}\n").paragraphs == [line]


@pytest.mark.parametrize(
    "headers",
    [
        "V1,V8,text\nResponseID,StartDate,Why?",
        'ResponseId,StartDate,text\nAntwort-ID,Startdatum,"Warum\ndenn?"',
        "a,b,text\nA,B,Why?\n{'ImportId': 'a'},{'ImportId': 'b'},{'ImportId': 'QID1'}",
    ],
)
def test_qualtrics(read, headers):
    table = f"{headers}\nR_1,2023-04-02,Buses.\n"
    assert read(table, "a.csv").paragraphs == ["Buses."]
    assert len(read(table, "a.csv", verbatim=True).documents) > 1


def test_qualtrics_as_a_workbook(read):
    rows = [["StartDate", "text"], ["Start Date", "Why?"], ["2023-04-02", "Buses."]]
    assert read(workbook({"a": rows})).paragraphs == ["Buses."]


def test_a_table_that_is_cut_short(read, tmp_path):
    table = "id,text,year\n1,It ran.,2001\n2,It sat.,2002\n3,It st"
    for attempt in lambda: read(table, "a.csv"), lambda: read_rows(tmp_path / "a.csv"):
        with pytest.raises(InputError, match=r"a\.csv, line 4: the file ends in the middle"):
            attempt()
    assert len(read(table.replace(",2002", ""), "a.csv").documents) == 3  # Its rows are ragged.


def test_any_part_of_a_workbook_may_come_first(read, tmp_path):
    source = zipfile.ZipFile(io.BytesIO(workbook({"a": [["text"], ["Buses."]]})))
    with zipfile.ZipFile(book := io.BytesIO(), "w") as target:
        target.writestr("[trash]/0000.dat", bytes(10))
        for name in source.namelist():
            target.writestr(name, source.read(name))
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as target:
        target.writestr("a.xlsx", book.getvalue())
    assert read(archive.getvalue()).paragraphs == ["Buses."]
    assert read(book.getvalue(), "a.xlsx").paragraphs == ["Buses."]
    assert read_rows(tmp_path / "a.xlsx").rows == [(1, ["text"]), (2, ["Buses."])]
