"""`Space`: what a program does with vectors. The work is done in the packages beside it."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

import msgspec
import numpy as np

from corpora.errors import InputError, MissingFileError
from vectors import composition, explore, formats
from vectors.built_rows import StoredRows, is_built
from vectors.composition.composer import Composer, segment
from vectors.composition.explanation import Segment
from vectors.composition.methods import known_options
from vectors.composition.search import nearest_texts
from vectors.composition.terms import OPTION_DEFAULTS
from vectors.rows import Rows, resolve
from vectors.store.layout import MANIFEST, outside_space
from vectors.study.concordance import Hit, concordance
from vectors.study.norms import with_norms
from vectors.study.occurrences import occurrences
from vectors.study.phrases import compositionality, ranked_phrases
from vectors.study.queries import Query
from vectors.study.retrieval import retrieve

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike
    from scipy.sparse import csr_array

AnyPath = str | os.PathLike[str]
_Member = TypeVar("_Member", bound=Callable[..., Any])
_Columns = TypeVar("_Columns")


def open_rows(path: AnyPath) -> Rows:
    """Whatever a user calls a space: a built directory, or a file of vectors."""
    path = Path(path).expanduser()
    if not path.exists():
        raise MissingFileError(f"{path}: no such space or vector file. Check the path.")
    if path.is_dir() or path.name == MANIFEST:
        return StoredRows(path if path.is_dir() else path.parent)
    return formats.load_vectors(path)


def _takes_options(member: _Member) -> _Member:
    """An unknown option raises an InputError that lists the known ones, not a bare TypeError."""
    names = inspect.signature(member).parameters

    @wraps(member)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        known_options({name: keywords.pop(name) for name in list(keywords) if name not in names})
        return member(*arguments, **keywords)

    return cast(_Member, checked)


class Space:
    """Vectors for words and n-grams. `build` and `Space.load` give one.

    A key is tried as it is, then as the corpus was normalised, so "New York" and "houses" work.
    A `view` is "counts", "weighted" or "projected". `among` is "words", "ngrams" or "all".
    """

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    @classmethod
    def load(cls, path: AnyPath) -> "Space":
        """Open `path`: a built directory, which is memory-mapped, or a file of vectors.

        >>> space = Space.load("wiki")
        """
        return cls(open_rows(path))

    def __repr__(self) -> str:
        words, dim = self.rows.word_count, self.rows.width("projected")
        counts = f"{words:,} words, {len(self) - words:,} n-grams, {dim:,} dimensions"
        return f"<Space {self.rows.name}: {counts}>"

    def __len__(self) -> int:
        return self.rows.row_count

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and resolve(self.rows, key) is not None

    @property
    def keys(self) -> list[str]:
        """The words by falling frequency, then the n-grams, whose words are joined by spaces.

        >>> space.keys[:10]
        """
        return self.rows.keys

    @property
    def contexts(self) -> list[str]:
        """The columns of the counts and weighted views.

        >>> dict(zip(space.contexts, space.vector("dog", "counts")))
        """
        return self.rows.contexts

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the space was built with. Empty for a vector file.

        >>> space.settings["min_count"]
        """
        return self.rows.settings

    def info(self) -> dict[str, Any]:
        """Its sizes and default methods and, if it is built, its corpus, versions and settings.

        >>> space.info()["tokens"]
        """
        rows = self.rows
        facts: dict[str, Any] = {
            "path": rows.name,
            "words": rows.word_count,
            "ngrams": rows.row_count - rows.word_count,
            "dim": rows.width("projected"),
        }
        if is_built(rows):
            manifest = rows.manifest
            for name in ("contexts", "documents", "sentences", "tokens", "lemmas"):
                facts[name] = getattr(manifest.statistics, name)
            facts["size"] = sum(file.size for file in manifest.files.values())
            facts["format_version"] = manifest.format_version
            facts["versions"] = manifest.versions
            home = os.path.realpath(rows.root)
            paths = (outside_space(home, file.path) for file in manifest.build.inputs)
            facts["inputs"] = list(filter(None, paths))
            if runs := [file.origin for file in manifest.build.inputs if file.origin]:
                facts["wikipedia"] = list(dict.fromkeys(runs))
            facts["notes"] = manifest.statistics.notes
            facts["seconds"] = manifest.statistics.seconds
            facts["settings"] = rows.settings
        # A copy, in plain types, which the caller may change.
        return msgspec.to_builtins({**facts, "methods": rows.methods})

    def frequency(self, key: str) -> int:
        """How many tokens lie behind a `key`'s row. Any other word is counted as by `occurrences`.

        >>> space.frequency("New York")
        """
        rows = self._built("frequencies")
        is_form = rows.find(explore.require_text(key)) is None and not (
            rows.tokens.tagging and key in self
        )
        if is_form and len(query := Query(key, rows.tokens)) == 1:
            return query.count()
        return rows.frequency(rows.key(explore.require_row(rows, key))) or 0

    @overload
    def occurrences(self, text: str, by: None = None) -> int: ...
    @overload
    def occurrences(self, text: str, by: str) -> dict[Any, int]: ...
    def occurrences(self, text: str, by: str | None = None) -> int | dict[Any, int]:
        """How often any word or phrase, `text`, occurs: in all, or `by` each value of a field.

        Documents that lack the field count under None.

        >>> space.occurrences("old barn"), space.occurrences("dog", by="number")
        """
        return occurrences(self.rows, text, by)

    def concordance(
        self, text: str, k: int | None = None, *, context: str | None = None
    ) -> list[Hit]:
        """The first `k` occurrences of `text`, or all, as (left, match, right, document).

        With a `context`, only those that have it in their sentence, or in the space's window.

        >>> [(hit.match, hit.document["title"]) for hit in space.concordance("dog", k=5)]
        """
        return list(concordance(self.rows, text, k, context))

    def retrieve(
        self, query: str | Iterable[str], k: int = 10, *, passages: bool = False
    ) -> list[Any]:
        """The space's `k` best documents for `query`, as (score, document, passage).

        Several queries give one such list each. A query with no known word gives an empty one.
        With `passages`, each hit has a line of its text, if that is stored.

        >>> [(hit.score, hit.document["title"]) for hit in space.retrieve("a hungry dog", k=3)]
        """
        if isinstance(query, str):
            return retrieve(self.rows, [query], k, passages)[0]
        return retrieve(self.rows, query, k, passages)

    def label(self, key: str) -> str:
        """The commonest spelling of a `key` in the corpus: "United States" for "unite state".

        >>> space.label("dog")
        """
        row = resolve(self.rows, explore.require_text(key))
        return self.rows.labels([key if row is None else self.rows.key(row)])[0]

    def vector(self, key: str, view: str = "projected", *, infer: bool = False) -> np.ndarray:
        """The row of `key` in `view`. An unknown key raises a KeyError with near spellings.

        With `infer`, one without a row gets a projected vector of length 1, from its occurrences
        and from its words, or words that are spelt like it. A warning says so.

        >>> space.vector("dogs", "weighted")
        """
        return self.vectors([key], view, infer=infer)[0]

    def vectors(
        self,
        keys: Iterable[str],
        view: str = "projected",
        *,
        skip_unknown: bool = False,
        infer: bool = False,
    ) -> np.ndarray:
        """One row in `view` for each of `keys`; with `skip_unknown`, for each that is in the space.

        `infer` is as in `vector`.

        >>> dog, cat = space.vectors(["dog", "cat"])
        """
        if infer and (skip_unknown or view != "projected"):
            raise InputError("infer gives every key a projected vector. Give no other option.")
        if infer:
            return explore.inferred_vectors(self.rows, _several(keys))
        if skip_unknown:
            keys = explore.known_keys(self.rows, _several(keys))
        return self.rows.matrix(self._rows(keys), view)

    def counts(self, keys: Iterable[str] | None = None) -> "csr_array":
        """The counts as a scipy matrix: of the given `keys`, or else of every word.

        >>> space.counts(["dog", "cat"]).sum(axis=1)
        """
        rows = np.arange(self.rows.word_count) if keys is None else self._rows(keys)
        return self._built("counts").sparse(rows)

    def phrase_vectors(
        self, phrases: Sequence[str], view: str = "projected"
    ) -> tuple[np.ndarray, np.ndarray]:
        """The vectors in `view` and the frequencies of any `phrases`, however rare.

        A phrase that never occurs has zeros for both.

        >>> vectors, frequencies = space.phrase_vectors(["hungry dog", "old barn"])
        """
        rows = self._built("tokens")
        frequencies, counts = rows.count_phrases(rows.analyse(_several(phrases)))
        return rows.transform(counts, view), frequencies

    def neighbours(
        self,
        text: "str | ArrayLike",
        k: int = 10,
        among: str = "words",
        *,
        method: str | None = None,
        all_ngrams: bool = False,
    ) -> list[tuple[str, float]]:
        """The `k` keys nearest to a word, an n-gram or any other `text`, with their cosines.

        Args:
            text: Or a vector, as `vector` and `compose` give, or any sum of such.
            among: Where to search: "words", "ngrams" or "all".
            method: Compose the text by this method, even if it is a key.
            all_ngrams: Keep n-grams that contain the text or have a stop word at an edge.

        >>> space.neighbours("piano", k=5, among="ngrams")
        """
        return explore.neighbours(self.rows, text, k, among, method=method, all_ngrams=all_ngrams)

    def phrases(
        self, sort: str = "logdice", k: int | None = 50, *, all_ngrams: bool = False
    ) -> list[dict[str, Any]]:
        """The corpus's first `k` n-grams, or with None all, as dicts of their scores.

        Each has phrase, key, frequency, logdice, pmi, log_likelihood and compositionality.

        Args:
            sort: "logdice", "pmi", "log-likelihood" or "frequency", from the highest; or
                "compositionality", from the lowest, which puts idioms and names first.
            all_ngrams: Keep n-grams that have a stop word at an edge.

        >>> [each["phrase"] for each in space.phrases("pmi", k=20)]
        """
        return list(ranked_phrases(self.rows, sort, k, all_ngrams))

    def compositionality(self, phrases: Iterable[str]) -> np.ndarray:
        """For any `phrases`, the cosine of each one's own vector with the sum of its words'.

        It is low for an idiom, and NaN for a phrase that never occurs.

        >>> space.compositionality(["red tape", "red car"])
        """
        return compositionality(self.rows, phrases)

    def top_contexts(
        self, key: str, k: int = 10, *, view: str = "weighted"
    ) -> list[tuple[str, float]]:
        """Up to `k` contexts of `key` with the highest values in `view`: "weighted" or "counts".

        Counts are weighted by distance, or thinned by subsampling, if the space was built so.

        >>> space.top_contexts("piano", view="counts")
        """
        return explore.top_contexts(self.rows, key, k, view)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? The `k` best answers, with their cosines.

        >>> space.analogy("man", "king", "woman")
        """
        return explore.analogy(self.rows, a, b, c, k)

    def draw_map(
        self, keys: Sequence[str], path: AnyPath | None = None, force: bool = False
    ) -> "Figure | None":
        """Draw 2 to 500 `keys` in `path`, a .png, .svg, .pdf or .jpg. `force` replaces a file.

        With no path, it returns a matplotlib figure, which a notebook shows inline.

        >>> space.draw_map(["dog", "cat", "piano"], "map.png")
        """
        if path is None:
            return explore.map_of(self.rows, keys)[0]
        explore.draw_map(self.rows, keys, path, force)
        return None

    def compare(
        self,
        other: "Space | AnyPath",
        k: int | None = 20,
        *,
        words: Iterable[str] | None = None,
        plot: AnyPath | None = None,
        force: bool = False,
    ) -> list[dict[str, Any]]:
        """The `k` words whose use differs most in the `other` space, most changed first.

        Each is a dict of key, label, change, distance, frequency and other_frequency. `distance`
        is 1 - cosine, and `change` how far it lies above that of words of like frequency.

        Args:
            k: None gives every shared word.
            words: Only these, in this order, each with `k` neighbours and other_neighbours.
            plot: Also draw the result in this .png, .svg, .pdf or .jpg file.
            force: Replace that file if it exists.

        >>> [(each["key"], each["change"]) for each in space.compare(Space.load("wiki"), k=5)]
        """
        return explore.compare(self.rows, _rows_of(other), k, words, plot, force)

    def align(self, other: "Space | AnyPath") -> "Space":
        """This space in the coordinates of `other`, so that vectors of the two can be compared.

        Projected vectors are rotated; counts and weights take the other's contexts, by name.

        >>> space.align(Space.load("wiki")).neighbours(Space.load("wiki").vector("dog"))
        """
        return Space(cast(Rows, explore.AlignedRows(self.rows, _rows_of(other))))

    @_takes_options
    def similarity(
        self,
        left: str,
        right: str,
        method: str | None = None,
        *,
        max_n: int = 1,
        rank: int = 4,
        centre: bool = False,
        divide_by_rank: bool = False,
        drop_stop_words: bool = False,
    ) -> float:
        """How alike the texts `left` and `right` are. A text with no known word scores 0.

        Args:
            method: Such as "sum", "subspace" or "auto". By default the space's own.
            max_n: For sum, prod, conv and pconv, the longest segment: 1 to 4.
            rank: For subspace, the number of directions.
            centre: For subspace, subtract the mean word first.
            divide_by_rank: For subspace, score from 0 to 1.
            drop_stop_words: For subspace and average, leave stop words out.

        >>> space.similarity("A dog runs.", "Cats play.", "prod", max_n=2)
        """
        options = _options(max_n, rank, centre, divide_by_rank, drop_stop_words)
        return float(self.similarities([(left, right)], method, **options)[0])

    @_takes_options
    def similarities(
        self,
        pairs: Iterable[tuple[str, str]],
        method: str | None = None,
        *,
        max_n: int = 1,
        rank: int = 4,
        centre: bool = False,
        divide_by_rank: bool = False,
        drop_stop_words: bool = False,
    ) -> np.ndarray:
        """One score for each of `pairs`. No score depends on the other pairs.

        A pandas DataFrame with two columns of text is a pair a row.
        As in `similarity`: method, max_n, rank, centre, divide_by_rank and drop_stop_words.

        >>> space.similarities([("dog", "cat"), ("dog", "piano")])
        """
        options = _options(max_n, rank, centre, divide_by_rank, drop_stop_words)
        return composition.similarities(self.rows, pairs, method, **options)

    @_takes_options
    def explain(
        self,
        text: str,
        method: str | None = None,
        *,
        max_n: int = 1,
        rank: int = 4,
        centre: bool = False,
        divide_by_rank: bool = False,
        drop_stop_words: bool = False,
        against: str | None = None,
    ) -> list[Segment]:
        """The segments of `text`, each with its frequency and whether the method uses it.

        Given the text that it is compared `against`, they also show where spelling counted.

        As in `similarity`: method, max_n, rank, centre, divide_by_rank and drop_stop_words.

        >>> [each.key for each in space.explain("The dogs of New York") if each.used]
        """
        options = _options(max_n, rank, centre, divide_by_rank, drop_stop_words)
        return composition.explain(self.rows, text, method, against, **options)

    def segment(self, text: str, max_n: int | None = None) -> list[str]:
        """The best split of `text` into keys of up to `max_n` words, by default the space's.

        >>> space.segment("The dogs of New York")
        """
        return segment(self.rows, text, max_n)

    @_takes_options
    def compose(
        self,
        texts: str | Iterable[str],
        method: str | None = None,
        *,
        max_n: int = 1,
        rank: int = 4,
        centre: bool = False,
        divide_by_rank: bool = False,
        drop_stop_words: bool = False,
    ) -> np.ndarray:
        """A text's vector, or for subspace its basis; for several `texts`, a stack of those.

        As in `similarity`: method, max_n, rank, centre, divide_by_rank and drop_stop_words.

        >>> space.compose(["A dog runs.", "Cats play."], "sif")
        """
        options = _options(max_n, rank, centre, divide_by_rank, drop_stop_words)
        if isinstance(texts, str):
            return composition.compose(self.rows, [texts], method, **options)[0]
        return composition.compose(self.rows, texts, method, **options)

    @_takes_options
    def compose_blocks(
        self,
        texts: Iterable[str],
        method: str | None = None,
        *,
        max_n: int = 1,
        rank: int = 4,
        centre: bool = False,
        divide_by_rank: bool = False,
        drop_stop_words: bool = False,
    ) -> Iterator[np.ndarray]:
        """The stack that `compose` gives, some `texts` at a time, in a fixed amount of memory.

        As in `similarity`: method, max_n, rank, centre, divide_by_rank and drop_stop_words.

        >>> total = sum(block.sum(axis=0) for block in space.compose_blocks(texts))
        """
        options = _options(max_n, rank, centre, divide_by_rank, drop_stop_words)
        method = method or composition.default_vector_method(self.rows)
        return Composer(self.rows, method, options).composed(texts)

    @_takes_options
    def search(
        self,
        query: str | Iterable[str],
        texts: Iterable[str],
        k: int = 10,
        method: str | None = None,
        *,
        max_n: int = 1,
        rank: int = 4,
        centre: bool = False,
        divide_by_rank: bool = False,
        drop_stop_words: bool = False,
    ) -> list[Any]:
        """The `k` of your own `texts` that are nearest to `query`, as (position, score, text).

        Several queries give one such list each, from one pass over the texts.
        As in `similarity`: method, max_n, rank, centre, divide_by_rank and drop_stop_words.

        >>> [(match.score, match.text) for match in space.search("a dog", texts, k=3)]
        """
        options = _options(max_n, rank, centre, divide_by_rank, drop_stop_words)
        if isinstance(query, Iterable) and not isinstance(query, str):
            return nearest_texts(self.rows, query, texts, k, method, **options)
        return nearest_texts(self.rows, [query], texts, k, method, **options)[0]

    @_takes_options
    def norms(
        self,
        table: _Columns,
        columns: Sequence[str],
        method: str | None = None,
        *,
        max_n: int = 1,
        rank: int = 4,
        centre: bool = False,
        divide_by_rank: bool = False,
        drop_stop_words: bool = False,
    ) -> _Columns:
        """A copy of `table`, with frequencies and similarities for its `columns` of texts.

        Then come form frequency, contextual diversity, density, rank, and what made the table.
        A pandas DataFrame gives a DataFrame, and a dict of columns a dict.
        As in `similarity`: method, max_n, rank, centre, divide_by_rank and drop_stop_words.

        >>> space.norms({"prime": ["dog"], "target": ["old barn"]}, ["prime", "target"])
        """
        options = _options(max_n, rank, centre, divide_by_rank, drop_stop_words)
        return with_norms(self.rows, table, columns, method, **options)

    def export(
        self,
        path: AnyPath,
        format: str | None = None,
        *,
        view: str = "projected",
        among: str = "words",
        keys: Iterable[str] | None = None,
        forms: bool = False,
        force: bool = False,
    ) -> list[Path]:
        """Write vectors to `path` for another tool, and return the files.

        Args:
            format: "word2vec", "word2vec-binary", "glove", "npz", "csv", "tsv", "dissect" or
                "model2vec", which is a folder. By default the ending decides, or else word2vec.
            view: "projected", "weighted" or "counts".
            among: Which rows: "words", "ngrams" or "all".
            keys: Only these rows, in this spelling and order.
            forms: Add the words' forms, such as "dogs" and "Dog", each with its word's vector.
            force: Replace files that exist.

        >>> space.export("words.bin", among="all")
        """
        return formats.export(self.rows, path, format, view, among, keys, force, forms)

    def prepare_export(
        self,
        path: AnyPath,
        format: str | None = None,
        *,
        view: str = "projected",
        among: str = "words",
        keys: Iterable[str] | None = None,
        forms: bool = False,
    ) -> formats.Export:
        """An export that is not yet written, whose `size` is an estimate in bytes.

        `path`, `format`, `view`, `among`, `keys` and `forms` are as in `export`.

        >>> space.prepare_export("words.txt", among="all").size
        """
        return formats.Export(self.rows, path, format, view, among, keys, forms)

    def to_gensim(
        self,
        *,
        view: str = "projected",
        among: str = "words",
        keys: Iterable[str] | None = None,
        forms: bool = False,
    ) -> Any:
        """gensim's `KeyedVectors`. `view`, `among`, `keys` and `forms` are as in `export`.

        >>> space.to_gensim().most_similar("piano")
        """
        return formats.to_gensim(self.rows, view, among, keys, forms)

    def _rows(self, keys: Iterable[str]) -> np.ndarray:
        keys = _several(keys)
        found = [explore.require_row(self.rows, key, len(keys) == 1) for key in keys]
        return np.array(found, np.int64)

    def _built(self, wanted: str) -> StoredRows:
        if not is_built(self.rows):
            raise InputError(f"{self.rows.name} is a vector file, with no {wanted}. Build a space.")
        return self.rows


def _rows_of(space: Space | AnyPath) -> Rows:
    if not isinstance(space, Space | str | os.PathLike):
        raise InputError(f"Expected a space or its path, not {space!r:.60}.")
    return space.rows if isinstance(space, Space) else open_rows(space)


def _options(*values: int) -> dict[str, Any]:
    return dict(zip(OPTION_DEFAULTS, values, strict=True))


def _several(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise InputError(f"Expected a list, but got one string, {texts!r:.60}. Put it in a list.")
    return list(texts)
