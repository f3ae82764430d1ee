"""Each view, in a real browser, on a corpus that holds markup."""

import shlex

import pytest

from phrasespace import Space, build
from tests.commanding import run

pytestmark = pytest.mark.slow


@pytest.fixture
def page(browser):
    """It must end with no complaint in the console, and with no request to another host."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda it: it.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(it.url),
    )
    yield page
    page.close()
    assert faults == []


def settle(page):
    page.wait_for_load_state()
    page.wait_for_selector('[aria-busy="true"]', state="detached")
    assert page.title().endswith("phrasespace")
    assert page.locator("main script, main b >> text=Whig, img[onerror]").count() == 0


def follow(page, link):
    with page.expect_navigation():
        link.click()
    settle(page)


def visit(page, server, address):
    page.goto(server.address + address)
    settle(page)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("", "<b>Whig</b>"),
        ("word?query=tariff", "<script>"),
        ("concordance?query=tariff&by=party", "<script>"),
        ("compare?by=party", "<b>Whig</b>"),
        ("compare?by=party&query=bank", "<b>Whig</b>"),
        ("search?query=tariff", "<script>"),
        ("texts?left=rivera&right=moneya&by=party", "<b>Whig</b>"),
        ("document?number=10", "<script>"),
    ],
)
def test_a_view_shows_markup_as_text_and_its_commands_run(
    page, server, address, shown, tmp_path, monkeypatch
):
    page.set_viewport_size({"width": 380, "height": 700})
    visit(page, server, address)
    assert shown in page.inner_text("main") and page.locator(".error").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    monkeypatch.chdir(tmp_path)
    commands = "\n".join(page.locator(".command").all_inner_texts()).splitlines()
    assert commands and all(run(*shlex.split(it)[1:]).status == 0 for it in commands)


def test_a_number_leads_to_its_sentences_and_back(page, server):
    visit(page, server, "")
    page.keyboard.press("/")
    page.keyboard.type("bank")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    settle(page)
    word = page.url
    assert "low" in page.inner_text("#neighbours thead") and page.locator("#word_map img").count()
    number = page.locator("#frequency tbody tr").first.locator("td.number a").first
    count = int(number.inner_text())
    follow(page, number)
    assert page.locator("#hits mark").all_inner_texts() == ["bank"] * count
    follow(page, page.locator("#hits .lines a").last)
    assert page.inner_text("#near mark") == "bank"
    page.reload()
    page.go_back()
    page.go_back()
    settle(page)
    assert page.url == word
    row = (
        page.locator("#collocates tbody tr", has_text="tariff")
        .or_(page.locator("#collocates tbody tr").last)
        .last
    )
    near = row.locator("td").first.inner_text()
    follow(page, row.locator("td.number a").first)
    assert all(near in line for line in page.locator("#hits .lines a").all_inner_texts())


def test_hits_are_filtered_sorted_and_paged(page, server):
    visit(page, server, "concordance?query=*+bank&by=party")
    follow(page, page.locator("#filters .chip").first)
    page.select_option("[name=sort]", "match")
    follow(page, page.locator("button"))
    follow(page, page.locator("[rel=next]"))
    hits = Space.load(server.path).concordance("* bank", sort="match", where="party ~ whig")
    assert page.locator("#hits mark").all_inner_texts() == [hit.match for hit in hits[50:100]]
    with page.expect_download() as saved:
        page.click("#hits >> text=csv")
    assert len(saved.value.path().read_text("utf-8").splitlines()) == len(hits) + 1


def test_groups_are_picked_and_a_changed_word_followed(page, server):
    visit(page, server, "compare?by=year:20")
    for at in (0, 2):
        page.locator("#groups input").nth(at).check()
    follow(page, page.locator("button"))
    assert set(page.locator("#keywords td:first-child").all_inner_texts()) == {"1900", "1940"}
    follow(page, page.locator("#changes a", has_text="bank"))
    assert page.locator("#path h3 > bdi").all_inner_texts() == ["1900", "1940"]


def test_faults_stand_beside_their_boxes(page, server):
    visit(page, server, "concordance?query=wom%3Fn&where=yaer>1")
    assert "character 4" in page.inner_text("#query-error")
    assert "'year'" in page.inner_text("#where-error")
    visit(page, server, "word?query=tarif")
    follow(page, page.locator("#suggestions a").first)
    assert page.inner_text("h1") == "tariff"


def test_a_vector_file_shows_what_it_can(page, server, serve, tmp_path):
    with serve(Space.load(server.path).export(tmp_path / "vectors.txt")[0]) as own:
        visit(page, own, "")
        assert "no documents" in page.inner_text("main")
        assert page.locator("nav a").all_inner_texts() == ["Overview", "Word", "Two texts"]
        follow(page, page.locator(".chip").first)
        follow(page, page.locator("#neighbours td.number a").first)
        assert float(page.inner_text("#score")) > 0 and page.locator(".error").count() == 0


def test_a_line_in_arabic_runs_from_the_right(page, serve, tmp_path):
    build(
        texts=["ذهب الولد إلى المدرسة صباحا"], out=tmp_path / "s", language="ar", jobs=1, quiet=True
    )
    with serve(tmp_path / "s") as own:
        visit(page, own, "concordance?query=إلى")
        before, match, after = (
            page.locator(f".lines {it}").bounding_box()["x"] for it in (".left", "mark", ".right")
        )
        assert before > match > after
