"""Number the corpus's forms by code point, and its lemmas by frequency."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from corpora.text.interning import Interner
from corpora.text.packed import PackedStrings, offsets_of
from pipeline.engine.stage import Job, Result
from pipeline.tokenising.analyse import analysed_folders
from vectors.store.arrays import map_array, save_arrays
from vectors.store.strings import map_packed, write_strings


def lexicon(job: Job, index: int, out: Path) -> Result:
    folders = analysed_folders(job)
    starts = offsets_of([len(map_array(folder, "word_counts")) for folder in folders])
    counts = np.concatenate([map_array(folder, "word_counts") for folder in folders])
    with ThreadPoolExecutor(job.cores) as pool:
        lemmas, forms = pool.map(partial(_write_table, folders, counts, out), ("lemma", "form"))
    form_lemmas = _commonest_lemmas(forms, lemmas, counts)
    save_arrays(out, form_lemmas=form_lemmas, word_lemmas=lemmas, partition_starts=starts)
    return {}


def _write_table(folders: list[Path], word_counts: np.ndarray, out: Path, kind: str) -> np.ndarray:
    """Write the distinct forms or lemmas with their counts. Returns each word's id among them."""
    strings, ids = _merge(folders, f"{kind}s")
    counts = np.zeros(len(strings), np.int64)
    np.add.at(counts, ids, word_counts)
    order = by_text = strings.sorted_order()
    if kind == "lemma":
        order = by_text[np.argsort(-counts[by_text], kind="stable")]
    new_ids = np.empty(len(strings), np.int32)
    new_ids[order] = np.arange(len(strings), dtype=np.int32)
    write_strings(out, f"{kind}s", strings.take(order), order=new_ids[by_text])
    save_arrays(out, **{f"{kind}_counts": counts[order]})
    return new_ids[ids]


def _merge(folders: list[Path], name: str) -> tuple[PackedStrings, np.ndarray]:
    interner = Interner()
    ids = np.concatenate([interner.add(map_packed(folder, name)) for folder in folders])
    return interner.strings(), ids


def _commonest_lemmas(forms: np.ndarray, lemmas: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Only a source's own lemmas can give one form several. Ties go to the lower lemma id."""
    chosen = np.empty(forms.max(initial=-1) + 1, np.int32)
    chosen[forms] = lemmas
    words = np.flatnonzero(np.isin(forms, forms[chosen[forms] != lemmas]))
    keys = forms[words].astype(np.int64) << 32 | lemmas[words]
    pairs, pair_ids = np.unique(keys, return_inverse=True)
    pairs = pairs[np.argsort(-np.bincount(pair_ids, counts[words]), kind="stable")]
    ambiguous, first = np.unique(pairs >> 32, return_index=True)
    chosen[ambiguous] = pairs[first] & 0xFFFFFFFF
    return chosen
