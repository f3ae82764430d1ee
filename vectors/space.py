"""`Space`: what a program does with vectors. The work is done in the packages beside it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

import msgspec
import numpy as np

from corpora.errors import AnyPath, InputError, MissingFileError
from corpora.given import checked_texts
from corpora.search.collocates import collocates
from corpora.search.concordance import Hit, whole_document
from corpora.search.frequencies import frequencies, word_list
from corpora.search.groups import Groups, grouped
from corpora.search.keywords import keywords
from corpora.search.occurrences import frequency_of, occurrences
from corpora.search.overview import field_overview, groupings, listed_groups
from corpora.search.queries import Query
from corpora.search.retrieval import retrieve
from corpora.store.layout import MANIFEST, outside_space
from corpora.text.splitters import OWN, name_own
from vectors import formats
from vectors.composition.composer import Composer, compose, segment, similarities
from vectors.composition.explanation import Segment, explain
from vectors.composition.methods import default_vector_method
from vectors.composition.search import nearest_texts
from vectors.composition.terms import MethodOptions
from vectors.explore import lookup, maps, nearest
from vectors.explore.aligned import aligned
from vectors.explore.labels import labels
from vectors.following import Follower, in_one_state
from vectors.formats.selection import RowOptions
from vectors.parts import Parts, Text, open_built
from vectors.study.asking import asked, hits_of, near_in
from vectors.study.change import compare
from vectors.study.estimates import axis, estimates
from vectors.study.group_change import compare_groups
from vectors.study.norms import with_norms
from vectors.study.paragraph import methods_paragraph
from vectors.study.phrases import compositionality, ranked_phrases
from vectors.study.trends import drawing
from vectors.study.uses import uses

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike
    from scipy.sparse import csr_array

_Columns = TypeVar("_Columns")


def parts_of(space: "Space | AnyPath") -> Parts:
    """Whatever a user calls a space: an open one, a built directory, or a file of vectors."""
    if isinstance(space, Space):
        return space.parts
    if not isinstance(space, str | os.PathLike):
        raise InputError(f"Expected a space or its path, not {space!r:.60}.")
    path = Path(space).expanduser()
    if not path.exists():
        raise MissingFileError(f"{path}: no such space or vector file. Check the path.")
    if path.is_dir() or path.name == MANIFEST:
        return open_built(path if path.is_dir() else path.parent)
    return formats.load_vectors(path)


@in_one_state
class Space(Follower):
    """Vectors for words and n-grams. `build` and `Space.load` give one. It follows its directory.

    A key is tried as it is, then as the corpus was normalised, so "New York" and "houses" work.
    A `view` is "counts", "weighted" or "projected". `among` is "words", "ngrams" or "all".
    A query may have econom*, a * of, crisis|crash, ~crisis and work_NOUN. `where` is a condition,
    such as "year > 1900". `by` is a field, or its bins: "party", "year:10" or "date:month".
    """

    @classmethod
    def load(
        cls, path: AnyPath, tokeniser: Callable[[str], Iterable[str]] | None = None
    ) -> "Space":
        """Open `path`: a built directory, which is memory-mapped, or a file of vectors.

        A space that was built with a `tokeniser` of your own needs it again, for new texts.

        >>> space = Space.load("wiki")
        """
        parts = parts_of(path)
        if tokeniser and not parts.analyser.rules.splitter.startswith(OWN):
            raise InputError(f"{path} was built with no tokeniser of your own. Leave that out.")
        if tokeniser:
            name_own(tokeniser, parts.analyser.rules.splitter)
        return cls(parts)

    def __repr__(self) -> str:
        words, dim = self.parts.keys.word_count, self.parts.vectors.width("projected")
        counts = f"{words:,} words, {len(self) - words:,} n-grams, {dim:,} dimensions"
        return f"<Space {self.parts.name}: {counts}>"

    def __len__(self) -> int:
        return self.parts.keys.row_count

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and Text(self.parts, key).row is not None

    @property
    def keys(self) -> list[str]:
        """The words by falling frequency, then the n-grams, whose words are joined by spaces.

        >>> space.keys[:10]
        """
        return self.parts.keys.tolist()

    @property
    def contexts(self) -> list[str]:
        """The columns of the counts and weighted views.

        >>> dict(zip(space.contexts, space.vector("dog", "counts")))
        """
        return self.parts.vectors.contexts

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the space was built with. Empty for a vector file.

        >>> space.settings["min_count"]
        """
        return self.parts.settings

    def info(self) -> dict[str, Any]:
        """Its sizes and default methods and, if it is built, its corpus, fields and settings.

        >>> space.info()["tokens"]
        """
        parts, keys = self.parts, self.parts.keys
        facts: dict[str, Any] = {
            "path": parts.name,
            "words": keys.word_count,
            "ngrams": keys.row_count - keys.word_count,
            "dim": parts.vectors.width("projected"),
        }
        if manifest := parts.manifest:
            for name in ("contexts", "documents", "sentences", "tokens", "lemmas"):
                facts[name] = getattr(manifest.statistics, name)
            facts["size"] = sum(file.size for file in manifest.files.values())
            facts["format_version"] = manifest.format_version
            packages = parts.analyser.rules.splitter_packages.split()
            facts["versions"] = manifest.versions | dict(it.partition("==")[::2] for it in packages)
            home = os.path.realpath(parts.path or parts.name)
            paths = (outside_space(home, file.path) for file in manifest.build.inputs)
            facts["inputs"] = list(filter(None, paths))
            if runs := [file.origin for file in manifest.build.inputs if file.origin]:
                facts["wikipedia"] = list(dict.fromkeys(runs))
            facts["fields"] = field_overview(parts.require_built("Describing").corpus)
            facts["notes"] = manifest.statistics.notes
            facts["seconds"] = manifest.statistics.seconds
            facts["settings"] = parts.settings
        # A copy, in plain types, which the caller may change.
        return msgspec.to_builtins({**facts, "methods": parts.methods})

    def methods_paragraph(self) -> str:
        """The corpus, the settings, the versions and what to cite, in words for a paper.

        >>> print(space.methods_paragraph())
        """
        return methods_paragraph(self.parts, self.info())

    def frequency(self, key: str) -> int:
        """How many tokens lie behind a `key`'s row. Any other word is counted as by `occurrences`.

        >>> space.frequency("New York")
        """
        corpus, keys = self.parts.require_built("A frequency").corpus, self.parts.keys
        text = Text(self.parts, key)
        is_key = keys.find(key) is not None or (corpus.analyser.tagging and text.row is not None)
        if not is_key and " " not in key and len(query := Query(key, corpus, plain=True)) == 1:
            return query.count()
        return keys.frequency(keys.key(lookup.require_row(self.parts, text))) or 0

    @overload
    def occurrences(
        self, text: str, by: None = None, *, exact: bool = False, where: str | None = None
    ) -> int: ...
    @overload
    def occurrences(
        self, text: str, by: str, *, exact: bool = False, where: str | None = None
    ) -> dict[Any, int]: ...
    def occurrences(
        self, text: str, by: str | None = None, *, exact: bool = False, where: str | None = None
    ) -> int | dict[Any, int]:
        """How often the query `text` occurs: in all, or in each group that `by` makes.

        `exact` finds only the forms as typed, and `where` chooses documents.

        >>> space.occurrences("old barn"), space.occurrences("dog*|cat", by="number:10")
        """
        query = asked(self.parts, text, exact)
        if by is None and not where:
            return frequency_of(query, self.parts.keys.frequency)
        counts = occurrences(query, where, by)
        return counts[None] if by is None else counts

    def concordance(
        self,
        text: str,
        k: int | None = None,
        *,
        context: str | None = None,
        window: int | None = None,
        exact: bool = False,
        where: str | None = None,
        sort: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        skip: int = 0,
    ) -> list[Hit]:
        """The first `k` hits of the query `text`, or all, as (left, match, right, document).

        Args:
            context: Only those that have this in their sentence, or in the space's window.
            window: In place of the space's, so many words on each side.
            exact, where: As in `occurrences`.
            sort: "left", "right", "match" or a field. By default, the corpus's order.
            sample, seed: Draw so many of the hits at random.
            skip: Begin after so many, as for a later page.

        >>> [(hit.match, hit.document["title"]) for hit in space.concordance("dog", k=5)]
        """
        how = {"where": where, "sort": sort, "sample": sample, "seed": seed, "skip": skip}
        return list(hits_of(self.parts, text, k, context, window, exact, **how))

    def document(self, number: int) -> dict[str, Any]:
        """The document of this `number`, as a dict of its fields (document) and its sentences.

        >>> " ".join(space.document(0)["sentences"])
        """
        return whole_document(self.parts.require_corpus("Showing a document"), number)

    def groups(self, by: str) -> list[dict[str, Any]]:
        """The groups that `by` makes, as dicts of group, documents, and the where that finds it.

        >>> [each["where"] for each in space.groups("number:20")]
        """
        return listed_groups(self.parts.require_corpus("Grouping"), by)

    def groupings(self) -> list[str]:
        """Values of `by` that make from 2 to 30 groups: one for each field that allows it.

        >>> space.groupings()
        """
        return list(groupings(self.parts.require_corpus("Grouping")))

    def uses(
        self,
        text: str,
        groups: int = 6,
        k: int | None = None,
        *,
        exact: bool = False,
        where: str | None = None,
    ) -> list[dict[str, Any]]:
        """The hits of the query `text`, sorted into `groups` by what their sentences are about.

        Each is a dict of size, words (its typical ones) and hits: the `k` most typical, or all.
        `exact` and `where` are as in `occurrences`.

        >>> [(use["size"], use["words"]) for use in space.uses("dog", groups=2)]
        """
        return uses(self.parts, asked(self.parts, text, exact), groups, k, where)

    def frequencies(
        self,
        queries: str | Iterable[str] | None = None,
        by: str | None = None,
        *,
        k: int | None = None,
        exact: bool = False,
        where: str | None = None,
        plot: AnyPath | None = None,
        force: bool = False,
    ) -> list[dict[str, Any]]:
        """How often each of the `queries` occurs in each group. With none, the `k` commonest words.

        Each is a dict of key, label, group, frequency, per_million with its low and high, documents
        and the group's tokens. `by`, `exact` and `where` are as in `occurrences`, and `plot` and
        `force` as in `compare`.

        >>> space.frequencies(["dog", "cat"], by="number:20")
        """
        draw = drawing(self.parts, plot, force, itemgetter("label"), "per_million", by)
        groups = self._grouped(where, by)
        if queries is None:
            return draw(word_list(groups, k))
        texts = [queries] if isinstance(queries, str) else _several(queries)
        return draw(frequencies([asked(self.parts, text, exact) for text in texts], groups))

    def collocates(
        self,
        text: str,
        window: int = 5,
        k: int | None = 20,
        *,
        sort: str = "logdice",
        exact: bool = False,
        where: str | None = None,
        by: str | None = None,
    ) -> list[dict[str, Any]]:
        """The `k` words that most tend to stand within `window` words of the query `text`.

        Each is a dict of key, label, group, together, frequency, logdice, pmi and log_likelihood.
        `sort` names a score, or "together". `exact`, `where` and `by` are as in `occurrences`.

        >>> [each["label"] for each in space.collocates("dog", window=3)]
        """
        query = asked(self.parts, text, exact)
        return list(collocates(query, self._grouped(where, by), window, k, sort))

    def keywords(
        self,
        where: str | None = None,
        k: int | None = 20,
        *,
        against: "Space | AnyPath | None" = None,
        by: str | None = None,
    ) -> list[dict[str, Any]]:
        """The `k` words that most surely mark the documents that meet `where`.

        They are set against the rest, or `against` another space. `by` does so for each group.
        Each is a dict of key, label, group, frequency, other_frequency, log_ratio, log_likelihood,
        p and q. With k=None the list ends with the words that those documents avoid.

        >>> [each["label"] for each in space.keywords("number < 20")]
        """
        other = None if against is None else parts_of(against).require_corpus("Finding keywords")
        return list(keywords(self.parts.require_corpus("Finding keywords"), where, by, other, k))

    def retrieve(
        self,
        query: str | Iterable[str],
        k: int = 10,
        *,
        passages: bool = False,
        where: str | None = None,
    ) -> list[Any]:
        """The `k` best documents for `query` that meet `where`, as (score, document, passage).

        Several queries give one such list each. A query with no known word gives an empty one.
        With `passages`, each hit has a line of its text, whose `marks` span the matched words.

        >>> [(hit.score, hit.document["title"]) for hit in space.retrieve("a hungry dog", k=3)]
        """
        corpus, near = self.parts.require_corpus("Retrieval"), near_in(self.parts)
        if not isinstance(query, str):
            return retrieve(corpus, query, k, passages, where, near)
        lookup.suggest(self.parts, query)
        return retrieve(corpus, [query], k, passages, where, near)[0]

    def label(self, key: str) -> str:
        """The commonest spelling of a `key` in the corpus: "United States" for "unite state".

        >>> space.label("dog")
        """
        text = Text(self.parts, key)
        return labels(self.parts, [key if text.row is None else text.key])[0]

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
            return lookup.inferred_vectors(
                self.parts, [Text(self.parts, key) for key in _several(keys)]
            )
        if skip_unknown:
            keys = lookup.known_keys(self.parts, _several(keys))
        return self.parts.vectors.matrix(self._rows(keys), view)

    def counts(self, keys: Iterable[str] | None = None) -> "csr_array":
        """The counts as a scipy matrix: of the given `keys`, or else of every word.

        >>> space.counts(["dog", "cat"]).sum(axis=1)
        """
        rows = np.arange(self.parts.keys.word_count) if keys is None else self._rows(keys)
        self.parts.require_built("A matrix of counts")
        return self.parts.vectors.sparse(rows)

    def phrase_vectors(
        self, phrases: Sequence[str], view: str = "projected"
    ) -> tuple[np.ndarray, np.ndarray]:
        """The vectors in `view` and the frequencies of any `phrases`, however rare.

        A phrase that never occurs has zeros for both.

        >>> vectors, frequencies = space.phrase_vectors(["hungry dog", "old barn"])
        """
        built = self.parts.require_built("Counting phrases")
        frequencies, counts = built.count_phrases(self.parts.analyse(_several(phrases)))
        return self.parts.vectors.transform(counts, view), frequencies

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
        return nearest.neighbours(self.parts, text, k, among, method=method, all_ngrams=all_ngrams)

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
        return list(ranked_phrases(self.parts, sort, k, all_ngrams))

    def compositionality(self, phrases: Iterable[str]) -> np.ndarray:
        """For any `phrases`, the cosine of each one's own vector with the sum of its words'.

        It is low for an idiom, and NaN for a phrase that never occurs.

        >>> space.compositionality(["red tape", "red car"])
        """
        return compositionality(self.parts, phrases)

    def top_contexts(
        self, key: str, k: int = 10, *, view: str = "weighted"
    ) -> list[tuple[str, float]]:
        """Up to `k` contexts of `key` with the highest values in `view`: "weighted" or "counts".

        Counts are weighted by distance, or thinned by subsampling, if the space was built so.

        >>> space.top_contexts("piano", view="counts")
        """
        return nearest.top_contexts(self.parts, key, k, view)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? The `k` best answers, with their cosines.

        >>> space.analogy("man", "king", "woman")
        """
        return nearest.analogy(self.parts, a, b, c, k)

    def draw_map(
        self, keys: Sequence[str], path: AnyPath | None = None, force: bool = False
    ) -> "Figure | None":
        """Draw 2 to 500 `keys` in `path`, a .png, .svg, .pdf or .jpg. `force` replaces a file.

        With no path, it returns a matplotlib figure, which a notebook shows inline.

        >>> space.draw_map(["dog", "cat", "piano"], "map.png")
        """
        if path is None:
            return maps.map_of(self.parts, keys)[0]
        maps.draw_map(self.parts, keys, path, force)
        return None

    def compare(
        self,
        other: "Space | AnyPath | None" = None,
        k: int | None = 20,
        *,
        by: str | None = None,
        where: str | None = None,
        words: Iterable[str] | None = None,
        plot: AnyPath | None = None,
        force: bool = False,
    ) -> list[dict[str, Any]]:
        """The `k` words whose use differs most: `by` a field's groups, or in an `other` space.

        Each is a dict of key, label, change, p, q, note and frequency, most changed first. Two
        spaces add distance and other_frequency, and give p and q only if both have documents.

        Args:
            k: None gives every word.
            where: Only the documents that meet this condition.
            words: Only these, in this order, with `k` neighbours in each space or group.
            plot: Also draw the result in this .png, .svg, .pdf or .jpg file.
            force: Replace that file if it exists.

        >>> [(each["key"], each["change"], each["q"]) for each in space.compare(by="number:20")]
        """
        if (other is None) == (by is None):
            raise InputError("Compare either two spaces, or the groups of one, as by --by party.")
        if other is not None:
            return compare(self.parts, parts_of(other), k, words, plot, force, where)
        return compare_groups(self.parts, self._grouped(where, by), k, words, plot, force)

    def estimate(
        self,
        pairs: Iterable[tuple[str, str]],
        by: str | None = None,
        *,
        where: str | None = None,
        plot: AnyPath | None = None,
        force: bool = False,
    ) -> list[dict[str, Any]]:
        """For `pairs` of words or phrases, the cosine of their own vectors with a 95% interval.

        Each is a dict of a, b, group, similarity, low, high, a_frequency and b_frequency. Where a
        word is too rare the figures are None, and a note says why. Groups of any size can be
        compared. `by`, `where`, `plot` and `force` are as in `compare`.

        >>> space.estimate([("dog", "cat")], by="number:20")
        """
        draw = drawing(self.parts, plot, force, "{a} and {b}".format_map, "similarity", by)
        return draw(estimates(self.parts, pairs, self._grouped(where, by)))

    def axis(
        self,
        words: Iterable[str],
        poles: Sequence[Iterable[str]],
        by: str | None = None,
        *,
        where: str | None = None,
        plot: AnyPath | None = None,
        force: bool = False,
    ) -> list[dict[str, Any]]:
        """Where `words` lie between two `poles`: above 0 towards the first, with a 95% interval.

        Each is a dict of key, label, group, score, low, high, note and frequency.
        `by`, `where`, `plot` and `force` are as in `estimate`.

        >>> space.axis(["barn"], poles=(["dog", "cat"], ["piano"]))
        """
        draw = drawing(self.parts, plot, force, itemgetter("label"), "score", by)
        return draw(axis(self.parts, words, poles, self._grouped(where, by)))

    def align(self, other: "Space | AnyPath") -> "Space":
        """This space in the coordinates of `other`, so that vectors of the two can be compared.

        Projected vectors are rotated; counts and weights take the other's contexts, by name.

        >>> space.align(Space.load("wiki")).neighbours(Space.load("wiki").vector("dog"))
        """
        return Space(aligned(self.parts, parts_of(other)))

    def similarity(
        self, left: str, right: str, method: str | None = None, **options: Unpack[MethodOptions]
    ) -> float:
        """How alike the texts `left` and `right` are. A text with no known word scores 0.

        Args:
            method: Such as "sum", "subspace" or "auto". By default the space's own.
            **options: Those below.
            max_n: For sum, prod, conv and pconv, the longest segment: 1 (the default) to 4.
            rank: For subspace, the number of directions, 4 by default.
            centre: For subspace, subtract the mean word first.
            divide_by_rank: For subspace, score from 0 to 1.
            drop_stop_words: For subspace and average, leave stop words out.

        >>> space.similarity("A dog runs.", "Cats play.", "prod", max_n=2)
        """
        return float(self.similarities([(left, right)], method, **options)[0])

    def similarities(
        self,
        pairs: Iterable[tuple[str, str]],
        method: str | None = None,
        **options: Unpack[MethodOptions],
    ) -> np.ndarray:
        """One score for each of `pairs`. No score depends on the other pairs.

        A pandas DataFrame with two columns of text is a pair a row.
        The `method` and its `options` are as in `similarity`.

        >>> space.similarities([("dog", "cat"), ("dog", "piano")])
        """
        return similarities(self.parts, pairs, method, **options)

    def explain(
        self,
        text: str,
        method: str | None = None,
        *,
        against: str | None = None,
        **options: Unpack[MethodOptions],
    ) -> list[Segment]:
        """The segments of `text`, each with its frequency and whether the method uses it.

        Given the text that it is compared `against`, they also show where spelling counted.

        The `method` and its `options` are as in `similarity`.

        >>> [each.key for each in space.explain("The dogs of New York") if each.used]
        """
        return explain(self.parts, text, method, against, **options)

    def segment(self, text: str, max_n: int | None = None) -> list[str]:
        """The best split of `text` into keys of up to `max_n` words, by default the space's.

        >>> space.segment("The dogs of New York")
        """
        return segment(self.parts, text, max_n)

    def compose(
        self,
        texts: str | Iterable[str],
        method: str | None = None,
        **options: Unpack[MethodOptions],
    ) -> np.ndarray:
        """A text's vector, or for subspace its basis; for several `texts`, a stack of those.

        The `method` and its `options` are as in `similarity`.

        >>> space.compose(["A dog runs.", "Cats play."], "sif")
        """
        if isinstance(texts, str):
            return compose(self.parts, [texts], method, **options)[0]
        return compose(self.parts, texts, method, **options)

    def compose_blocks(
        self, texts: Iterable[str], method: str | None = None, **options: Unpack[MethodOptions]
    ) -> Iterator[np.ndarray]:
        """The stack that `compose` gives, some `texts` at a time, in a fixed amount of memory.

        The `method` and its `options` are as in `similarity`.

        >>> total = sum(block.sum(axis=0) for block in space.compose_blocks(texts))
        """
        method = method or default_vector_method(self.parts, options)
        return Composer(self.parts, method, options).composed(texts)

    def search(
        self,
        query: str | Iterable[str],
        texts: Iterable[str],
        k: int = 10,
        method: str | None = None,
        **options: Unpack[MethodOptions],
    ) -> list[Any]:
        """The `k` of your own `texts` that are nearest to `query`, as (position, score, text).

        Several queries give one such list each, from one pass over the texts.
        The `method` and its `options` are as in `similarity`.

        >>> [(match.score, match.text) for match in space.search("a dog", texts, k=3)]
        """
        if isinstance(query, Iterable) and not isinstance(query, str):
            return nearest_texts(self.parts, query, texts, k, method, **options)
        return nearest_texts(self.parts, [query], texts, k, method, **options)[0]

    def norms(
        self,
        table: _Columns,
        columns: Sequence[str],
        method: str | None = None,
        *,
        intervals: bool = False,
        **options: Unpack[MethodOptions],
    ) -> _Columns:
        """A copy of `table`, with frequencies and similarities for its `columns` of texts.

        Then come form frequency, contextual diversity, density, rank, and what made the table.
        A pandas DataFrame gives a DataFrame, and a dict of columns a dict. `intervals` adds what
        `estimate` gives for each two columns.
        The `method` and its `options` are as in `similarity`.

        >>> space.norms({"prime": ["dog"], "target": ["old barn"]}, ["prime", "target"])
        """
        return with_norms(self.parts, table, columns, method, intervals, **options)

    def export(
        self,
        path: AnyPath,
        format: str | None = None,
        *,
        force: bool = False,
        **rows: Unpack[RowOptions],
    ) -> list[Path]:
        """Write vectors to `path` for another tool, and return the files.

        Args:
            format: "word2vec", "word2vec-binary", "glove", "npz", "csv", "tsv", "dissect" or
                "model2vec", which is a folder. By default the ending decides, or else word2vec.
            **rows: The four below.
            view: "projected" (the default), "weighted" or "counts".
            among: Which rows: "words" (the default), "ngrams" or "all".
            keys: Only these rows, in this spelling and order.
            forms: Add the words' forms, such as "dogs" and "Dog", each with its word's vector.
            force: Replace files that exist.

        >>> space.export("words.bin", among="all")
        """
        return formats.export(self.parts, path, format, force, **rows)

    def prepare_export(
        self, path: AnyPath, format: str | None = None, **rows: Unpack[RowOptions]
    ) -> formats.Export:
        """An export that is not yet written, whose `size` is an estimate in bytes.

        `path`, `format` and the keywords that choose the `rows` are as in `export`.

        >>> space.prepare_export("words.txt", among="all").size
        """
        return formats.Export(self.parts, path, format, **rows)

    def to_gensim(self, **rows: Unpack[RowOptions]) -> Any:
        """gensim's `KeyedVectors`. The keywords that choose the `rows` are as in `export`.

        >>> space.to_gensim().most_similar("piano")
        """
        return formats.to_gensim(self.parts, **rows)

    def _grouped(self, where: str | None, by: str | None) -> Groups:
        return grouped(self.parts.require_corpus("This question"), where, by)

    def _rows(self, keys: Iterable[str]) -> np.ndarray:
        keys = _several(keys)
        found = [lookup.require_row(self.parts, key, len(keys) == 1) for key in keys]
        return np.array(found, np.int64)


def _several(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise InputError(f"Expected a list, but got one string, {texts!r:.60}. Put it in a list.")
    return list(checked_texts(texts) if hasattr(texts, "columns") else texts)
