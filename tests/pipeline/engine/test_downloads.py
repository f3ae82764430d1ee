"""`wikipedia:NAME`, from a server that each test starts on the loopback interface."""

import bz2
import hashlib
import json
import os
import shutil
import signal
import threading
import time
from collections import defaultdict
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import phrasespace
from corpora.files import download
from corpora.store.records import checksum
from corpora.version import __version__
from pipeline.launcher import launch
from pipeline.stages import sources
from tests.commanding import assert_one_message, run
from tests.corpora.readers import samples
from tests.pipeline.builds import finish, start, wait_for
from tests.pipeline.executors.test_slurm_sites import site  # noqa: F401

pytestmark = pytest.mark.slow

EXPORTS = "/other/mediawiki_content_current"
SMALL = ["--min-count", "2", "--contexts", "30", "--dim", "8", "--jobs", "1"]


def month(back):
    today = datetime.now(UTC)
    year, index = divmod(today.year * 12 + today.month - 1 - back, 12)
    return f"{year}-{index + 1:02}-01"


NOW, LAST, OLD = month(0), month(1), month(2)


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        mirror = self.server
        mirror.asked.append(("HEAD", self.path, None))
        if self.path not in mirror.files or not mirror.gives_sizes:
            self.answer(404 if mirror.gives_sizes else 501)
            return
        self.answer(200, {"Content-Length": mirror.claimed or len(mirror.files[self.path])})

    def do_GET(self):
        mirror, wanted = self.server, self.headers["Range"]
        mirror.asked.append(("GET", self.path, wanted))
        mirror.agents.add(self.headers["User-Agent"])
        fault = mirror.faults[self.path].pop(0) if mirror.faults[self.path] else None
        if isinstance(fault, tuple):
            self.answer(fault[0], {"Retry-After": fault[1]})
            return
        if (body := mirror.files.get(self.path)) is None:
            self.answer(404)
            return
        first = int(wanted[6:-1]) if wanted and mirror.heeds_ranges else 0
        if first >= len(body) > 0:
            self.answer(416)
            return
        headers = {} if fault == "cut unseen" else {"Content-Length": len(body) - first}
        if first:
            headers["Content-Range"] = f"bytes {first}-{len(body) - 1}/{len(body)}"
        body = body[first:][::-1] if fault == "corrupt" else body[first:]
        mirror.open.append(self)
        mirror.most_open = max(mirror.most_open, len(mirror.open))
        self.answer(206 if first else 200, headers)
        self.wfile.write(body[:100])
        if self.path.endswith(".bz2"):
            mirror.gate.wait()
        mirror.open.remove(self)
        if fault not in ("cut", "cut unseen"):
            self.wfile.write(body[100:])

    def answer(self, status, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.asked, self.agents = {}, defaultdict(list), [], set()
        self.heeds_ranges, self.gives_sizes, self.claimed = True, True, None
        self.open, self.most_open, self.gate = [], 0, threading.Event()
        self.gate.set()

    def handle_error(self, *_):
        """Clients hang up."""

    def publish(self, date, wiki="simplewiki", parts=2):
        """The paths of the parts. In the alphabet's order, the second would come first."""
        folder, paths, lines = f"{EXPORTS}/{wiki}/{date}/xml/bzip2", [], []
        for number in range(parts):
            name = f"{wiki}-{date}-p{9 + number}p{9 + number}.xml.bz2"
            pages = samples.pages([(f"{date} {number}", samples.articles(1, number)[0][1] * 4)])
            body = bz2.compress((samples.HEADER + pages + samples.FOOTER).encode())
            paths.append(f"{folder}/{name}")
            self.files[paths[-1]] = body
            lines.append(f"{hashlib.sha256(body).hexdigest()}  {name}\n")
        self.sums = f"{folder}/SHA256SUMS"
        self.files[self.sums] = "".join(reversed(lines)).encode()
        return paths

    def ranges(self, path):
        return [wanted for *request, wanted in self.asked if request == ["GET", path]]

    def go_offline(self):
        self.shutdown()
        self.server_close()


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    server = Mirror()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("PHRASESPACE_WIKIPEDIA_URL", server.url)
    monkeypatch.setenv("PHRASESPACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PHRASESPACE_CONTACT", raising=False)
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0.001)
    monkeypatch.chdir(tmp_path)
    yield server
    server.gate.set()
    server.go_offline()


def extract(*inputs):
    inputs = inputs or ["wikipedia:simple"]
    return run("extract", *inputs, "-o", "prose.jsonl", "--force", "--jobs", 1)


def titles(*inputs):
    code, said = extract(*inputs)
    assert code == 0, said
    with open("prose.jsonl", encoding="utf-8") as file:
        return [json.loads(line)["title"] for line in file]


def whole(date):
    return [f"{date} 0", f"{date} 1"]


def in_cache(tmp_path, path):
    _, _, _, wiki, date, _, _, name = path.split("/")
    return tmp_path / "cache/wikipedia" / wiki / date / name


def runs_of(out):
    return {file["origin"] for file in json.loads((out / "build.json").read_text())["inputs"]}


def test_the_newest_finished_run_comes_once_and_in_order(mirror):
    mirror.publish(OLD)
    parts = mirror.publish(LAST)
    mirror.publish(NOW)
    del mirror.files[mirror.sums]
    size = sum(len(mirror.files[part]) for part in parts)
    code, said = extract()
    assert code == 0 and f"wikipedia:simple@{LAST}" in said and "CC BY-SA 4.0" in said
    assert (f"{size} B" if size < 1000 else f"{size / 1000:.1f} kB") in said
    mirror.asked.clear()
    assert titles() == whole(LAST)
    assert mirror.asked == [("GET", mirror.sums, None)]
    mirror.asked.clear()
    assert titles(f"wikipedia:simple@{LAST}") == whole(LAST) and not mirror.asked
    assert titles(f"wikipedia:simple@{OLD[:7]}") == whole(OLD)
    mirror.publish(NOW)
    assert titles() == whole(NOW)


@pytest.mark.parametrize(
    "name, wiki",
    [
        ("wikipedia:zh-min-nan", "zh_min_nanwiki"),
        ("wikipedia:be-tarask", "be_x_oldwiki"),
        ("wikipedia:be-tarask", "be_taraskwiki"),
        ("Wikipedia:DEwiki", "dewiki"),
    ],
)
def test_names(mirror, name, wiki):
    mirror.publish(LAST, wiki)
    assert titles(name) == whole(LAST)


@pytest.mark.parametrize("name", ["", "../x", "de@soon", "de@2026-13-01", "de/x", "de@"])
def test_a_bad_name_asks_nothing(mirror, name):
    assert_one_message(*extract(f"wikipedia:{name}"), "wikipedia:de@2026-12-01")
    assert not mirror.asked


@pytest.mark.parametrize("ending", ["/", "/other", EXPORTS, f"{EXPORTS}/simplewiki/"])
def test_a_deeper_folder_of_the_mirror_will_do(mirror, monkeypatch, ending):
    mirror.publish(LAST)
    monkeypatch.setenv("PHRASESPACE_WIKIPEDIA_URL", mirror.url + ending)
    assert titles() == whole(LAST)


def test_files_mix_with_names_and_win_over_them(mirror, tmp_path):
    mirror.publish(LAST)
    (tmp_path / "wikipedia:x").write_text('{"title": "mine", "text": "Some words."}\n')
    named = ("wikipedia:simple", "wikipedia:x", f"wikipedia:simple@{LAST}")
    assert titles(*named) == [*whole(LAST), "mine"]
    assert not [path for _, path, _ in mirror.asked if "xwiki" in path]


def test_what_would_be_refused_is_refused_before_a_download(mirror, tmp_path):
    (tmp_path / "taken").write_text("mine")
    assert_one_message(*extract("wikipedia:simple", "typo.txt"), "typo.txt")
    assert_one_message(*run("extract", "wikipedia:simple", "-o", "taken"), "--force")
    assert_one_message(*run("build", "wikipedia:simple", "--export", "taken"), "--force")
    assert not mirror.asked


def test_the_user_agent_gives_only_a_contact_that_the_user_gave(mirror, monkeypatch):
    mirror.publish(LAST)
    assert "PHRASESPACE_CONTACT" in extract()[1]
    assert mirror.agents == {f"phrasespace/{__version__} (no contact given)"}
    monkeypatch.setenv("PHRASESPACE_CONTACT", "mé@example.org\n")
    extract()
    assert f"phrasespace/{__version__} (m%C3%A9@example.org)" in mirror.agents


@pytest.mark.parametrize(
    "faults, ranges",
    [
        (["cut", "cut"], [None, "bytes=100-", "bytes=200-"]),
        (["cut unseen"], [None, "bytes=100-"]),
        ([(429, 0), "cut", (503, "nonsense")], [None, None, "bytes=100-", "bytes=100-"]),
    ],
)
def test_a_setback_loses_no_byte(mirror, faults, ranges):
    first, second = mirror.publish(LAST)
    mirror.faults[first] = list(faults)
    assert titles() == whole(LAST)
    assert (mirror.ranges(first), mirror.ranges(second)) == (ranges, [None])


def test_retry_after_is_heeded(mirror):
    first, _ = mirror.publish(LAST)
    mirror.faults[first] = [(429, 7200)]
    assert_one_message(*extract(), "429", "120 minutes", "later")
    mirror.faults[first], began = [(503, 1)], time.monotonic()
    assert titles() == whole(LAST) and time.monotonic() - began >= 1


def test_the_next_command_goes_on_from_the_last_byte(mirror):
    first, second = mirror.publish(LAST)
    mirror.faults[second] = ["cut", *[(429, 0)] * 100]
    assert_one_message(*extract(), second, "429")
    mirror.faults.clear()
    mirror.asked.clear()
    assert titles() == whole(LAST)
    assert mirror.ranges(second) == ["bytes=100-"]
    assert first not in [path for _, path, _ in mirror.asked]


def test_a_mirror_without_ranges_or_sizes(mirror):
    first, _ = mirror.publish(LAST)
    mirror.heeds_ranges = mirror.gives_sizes = False
    mirror.faults[first] = ["cut"] * 100
    assert_one_message(*extract(), first, "cut")
    mirror.faults[first] = ["cut"]
    assert titles() == whole(LAST)


def test_a_corrupt_part_is_not_kept(mirror, tmp_path):
    first, second = mirror.publish(LAST)
    mirror.faults[second] = ["corrupt"]
    assert_one_message(*extract(), second, "SHA-256")
    assert not in_cache(tmp_path, second).exists()
    assert titles() == whole(LAST)
    assert (mirror.ranges(first), mirror.ranges(second)) == ([None], [None, None])


@pytest.mark.parametrize("left", [b"junk", b"junk" * 10_000, None], ids=["short", "long", "whole"])
def test_whatever_an_earlier_command_left(mirror, tmp_path, left):
    first, _ = mirror.publish(LAST)
    path = in_cache(tmp_path, first)
    path.parent.mkdir(parents=True)
    path.with_name(f".{path.name}.part").write_bytes(left or mirror.files[first])
    assert titles() == whole(LAST)
    assert mirror.ranges(first) == ([f"bytes={len(left)}-", None] if left else [])


def test_a_damaged_part_alone_comes_again(mirror, tmp_path):
    first, second = mirror.publish(LAST)
    extract()
    path = in_cache(tmp_path, first)
    stat = path.stat()
    path.write_bytes(bytes(stat.st_size))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    in_cache(tmp_path, second).touch()
    assert titles(f"wikipedia:simple@{LAST}") == whole(LAST)
    assert (mirror.ranges(first), mirror.ranges(second)) == ([None, None], [None])


@pytest.mark.parametrize("name", ["../../evil.xml.bz2", "/evil.xml.bz2", "a\\evil.xml.bz2", ".."])
def test_no_path_is_taken_from_the_checksums(mirror, tmp_path, name):
    mirror.publish(LAST)
    mirror.files[mirror.sums] += f"{'0' * 64}  {name}\n".encode()
    assert_one_message(*extract(), "line 3 of SHA256SUMS")
    assert all(path.endswith("SHA256SUMS") for _, path, _ in mirror.asked)
    assert not list((tmp_path / "cache/wikipedia").iterdir())


def test_a_list_of_checksums_that_breaks_off_is_not_taken_for_a_smaller_wiki(mirror):
    mirror.publish(LAST)
    mirror.files[mirror.sums] = mirror.files[mirror.sums][:-10]
    assert_one_message(*extract(), "SHA256SUMS", "breaks off")


def test_what_the_server_lacks_or_refuses(mirror):
    first, _ = mirror.publish(LAST)
    assert_one_message(*extract("wikipedia:xx"), "xxwiki", "Check the code")
    for date in (NOW, "2020-01-01"):
        said = extract(f"wikipedia:simple@{date}")
        assert_one_message(*said, "gone, or not finished", f"wikipedia:simple@{LAST}")
    mirror.faults[mirror.sums] = [(403, 0)]
    assert_one_message(*extract(), "403", "PHRASESPACE_CONTACT")
    del mirror.files[first]
    assert_one_message(*extract(), first, "404", "another date")


def test_offline_a_copied_cache_serves(mirror, tmp_path, monkeypatch):
    mirror.publish(LAST)
    extract()
    mirror.go_offline()
    monkeypatch.setenv("PHRASESPACE_CACHE", str(tmp_path / "copy"))
    assert_one_message(*extract(), "refused", "offline", tmp_path / "copy")
    shutil.copytree(tmp_path / "cache", tmp_path / "copy", dirs_exist_ok=True)
    assert f"offline, with wikipedia:simple@{LAST} from the cache" in extract()[1]
    assert titles() == whole(LAST)


def test_what_will_not_fit_is_not_begun(mirror):
    first, _ = mirror.publish(LAST)
    mirror.claimed = 10**18
    assert_one_message(*extract(), "of disk", "PHRASESPACE_CACHE")
    assert not mirror.ranges(first)


def test_a_disk_that_fills_meanwhile_keeps_what_came(mirror, monkeypatch):
    resource = pytest.importorskip("resource")
    (part,) = mirror.publish(LAST, parts=1)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # or the limit would cut those files
    limit = (resource.RLIMIT_FSIZE, (200, 200))
    process = start(
        "phrasespace", "extract", "wikipedia:simple", preexec_fn=lambda: resource.setrlimit(*limit)
    )
    assert_one_message(*finish(process), "Free some disk", "PHRASESPACE_CACHE")
    assert titles() == [f"{LAST} 0"]
    assert mirror.ranges(part) == [None, "bytes=200-"]


@pytest.mark.parametrize("executor", ["local", "slurm"])
def test_a_dry_run_writes_nothing(mirror, tmp_path, executor):
    first, _ = mirror.publish(LAST)
    code, said = run("build", "wikipedia:simple", "--dry-run", "--executor", executor)
    assert code == 0 and "Would download" in said and "tokenise" in said, said
    assert not mirror.ranges(first) and not list(tmp_path.iterdir())


def test_a_space_records_its_run_and_hashes_no_part_again(mirror, tmp_path, monkeypatch):
    parts, used = mirror.publish(LAST), [f"wikipedia:simple@{LAST}"]
    extract()
    (tmp_path / "settings").mkdir()
    config = tmp_path / "settings/build.toml"
    config.write_text("inputs = ['wikipedia:simple']\nmin_count = 2\ncontexts = 30\ndim = 8\n")
    with monkeypatch.context() as patch:
        patch.delattr(sources, "checksum")
        patch.delattr(hashlib, "file_digest")
        space = phrasespace.build(out="first", config=config, jobs=1)
    assert space.info()["wikipedia"] == used and used[0] in run("info", "first")[1]
    sums = [checksum(in_cache(tmp_path, part)) for part in parts]
    assert [file.checksum for file in space.parts.manifest.build.inputs] == sums
    mirror.publish(NOW)
    mirror.asked.clear()
    assert phrasespace.build(source="first", out="next", dim=4, jobs=1).info()["wikipedia"] == used
    assert not mirror.asked
    manifest = tmp_path / "next/space.json"
    manifest.write_text(manifest.read_text().replace(used[0], "wikipedia:../x@2026-01-01"))
    assert_one_message(*run("info", "next"), "damaged")


def test_tasks_download_once_and_agree_though_a_new_run_appears(mirror, tmp_path):
    parts, out = mirror.publish(LAST, parts=5), tmp_path / "space"
    mirror.gate.clear()
    arguments = ["wikipedia:simple", "-o", str(out), *SMALL]
    tasks = [start("tokenise", *arguments, "--task", task, "--tasks", 2) for task in range(2)]
    wait_for(lambda: len(mirror.open) == 3 or any(task.poll() is not None for task in tasks))
    newer = mirror.publish(NOW)
    mirror.gate.set()
    for code, said in map(finish, tasks):
        assert code == 0, said
    assert launch("tokenise", [*arguments, "--merge"]) == 0
    assert launch("vocabulary", arguments) == 0
    assert runs_of(out) == {f"wikipedia:simple@{LAST}"}
    assert [mirror.ranges(part) for part in parts] == [[None]] * 5
    assert mirror.most_open == 3 and not mirror.ranges(newer[0])


def test_no_job_is_submitted_before_the_download_is_whole(mirror, site):  # noqa: F811
    first, second = mirror.publish(LAST)
    mirror.faults[second] = ["corrupt"]
    command = ["build", "wikipedia:simple", "-o", site.out, "--executor", "slurm", "--detach"]
    assert_one_message(*run(*command), "SHA-256")
    assert not site["jobs"]
    assert run(*command)[0] == 0 and site["jobs"]
    assert runs_of(site.out) == {f"wikipedia:simple@{LAST}"} and mirror.ranges(first) == [None]


def test_two_commands_take_turns_at_the_server(mirror):
    mirror.publish(LAST, parts=4)
    mirror.publish(LAST, "dewiki")
    mirror.gate.clear()
    first = start("phrasespace", "extract", "wikipedia:simple", "--jobs", 1)
    wait_for(lambda: len(mirror.open) == 3 or first.poll() is not None)
    second = start("phrasespace", "extract", "wikipedia:de", "--jobs", 1)
    assert "Waiting for another process" in second.stdout.readline()
    assert not [path for _, path, _ in mirror.asked if "dewiki" in path]
    mirror.gate.set()
    assert [finish(process)[0] for process in (first, second)] == [0, 0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_download_is_taken_up_by_the_next(mirror, tmp_path, number):
    (part,) = mirror.publish(LAST, parts=1)
    mirror.gate.clear()
    process = start("phrasespace", "extract", "wikipedia:simple")
    wait_for(lambda: any(path.stat().st_size for path in tmp_path.rglob(".simplewiki*.part")))
    process.send_signal(number)
    assert "Traceback" not in finish(process)[1]
    mirror.gate.set()
    assert titles() == [f"{LAST} 0"]
    assert mirror.ranges(part) == [None, "bytes=100-"]
