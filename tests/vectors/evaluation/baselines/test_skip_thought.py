import io
import json
import logging
import signal
import sys
import zipfile
from itertools import islice

import numpy as np
import pytest

from corpora.errors import InputError
from tests.commanding import run
from vectors.evaluation.baselines import baseline
from vectors.evaluation.baselines.skip_thought import SkipThought
from vectors.evaluation.baselines.skip_thought_triples import MOST_WORDS, PADDING, Triples
from vectors.evaluation.baselines.skip_thought_weights import first_weights, network_shapes
from vectors.rows import unit
from vectors.space import parts_of

TOPICS = [[f"{topic}{letter}" for letter in "abcdef"] for topic in ("sea", "sky", "war")]
TINY = {"dim": 6, "units": 8, "batch": 512, "rate": 0.02, "jobs": 1, "models": "skip-thought"}
# Of five words, the unknown one (5) and the end (6). The last sentence after is cut short.
BATCH = [
    np.array([[0, 6, -1, -1], [1, 5, 2, 6], [3, 3, 6, -1]]),
    np.array([[2, 4, -1, -1], [1, -1, -1, -1], [0, 5, 3, -1]]),
    np.array([[4, 1, 6, -1], [2, 6, -1, -1], [0, 1, 2, 3]]),
]


@pytest.fixture(scope="module")
def torch():
    torch = pytest.importorskip("torch", reason="skip-thought is trained with the extra `torch`")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # On arrays so small, threads only wait for one another.
    yield torch
    torch.set_num_threads(threads)


def build(folder, documents, *options):
    records = [
        {"text": "\n".join(map(" ".join, sentences)), "half": number % 2}
        for number, sentences in enumerate(documents)
    ]
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)))
    options += ("--pretokenised", "--lemmatiser=none", "--skip-top=0", "--dim=4", "--jobs=1")
    arguments = [str(folder / "corpus.jsonl"), "-o", str(folder / "space"), "--min-count=1"]
    run("build", *arguments, *options, status=0)
    return folder / "space"


@pytest.fixture(scope="module")
def documents():
    """Each keeps to a topic, and each sentence to one word: only neighbours show the topics."""
    generator = np.random.default_rng(0)
    return [
        [[word] * generator.integers(1, 4) for word in generator.choice(TOPICS[at % 3], size)]
        for at, size in enumerate(generator.integers(1, 9, 1200))
    ] + [[["seaa"] * 40, ["seab"] * 35, ["seac"] * 29]]


@pytest.fixture(scope="module")
def space(tmp_path_factory, documents):
    return build(tmp_path_factory.mktemp("neighbours"), documents)


def train(space, out, **settings):
    return baseline(space, out, **TINY | settings)["skip-thought"]


@pytest.fixture(scope="module")
def stored(torch, space):
    """Its twelve steps pass the end of an epoch."""
    return train(space, space.parent / "unbroken", steps=12, words=14)


def arrays(path):
    with np.load(path) as file:
        return {name: file[name] for name in file}


def random_weights(torch):
    generator = np.random.default_rng(0)
    return {
        name: torch.tensor(generator.normal(0, 0.7, shape), requires_grad=True)
        for name, shape in network_shapes(5, 2, 3).items()
    }


def library_states(torch, weights, name, vectors):
    """Of torch's own GRU. A decoder's input has the sentence's vector joined to it."""
    inputs = [weights[key] for key in (f"{name}_input", f"{name}_thought") if key in weights]
    own = {"weight_ih_l0": torch.cat(inputs, 1), "weight_hh_l0": weights[f"{name}_recurrent"]}
    own |= {"bias_ih_l0": weights[f"{name}_bias"], "bias_hh_l0": 0 * weights[f"{name}_bias"]}
    gru = torch.nn.GRU(vectors.shape[1], own["weight_hh_l0"].shape[1], dtype=vectors.dtype)
    gru.load_state_dict(own)
    return gru(vectors)[0].detach()


def test_the_loss_is_that_of_the_library_gru_one_sentence_at_a_time(torch):
    from vectors.evaluation.baselines.skip_thought_network import loss

    weights, expected = random_weights(torch), 0
    for before, middle, after in zip(*BATCH, strict=True):
        thought = library_states(torch, weights, "encoder", weights["words"][middle[middle >= 0]])
        for name, ids in (("before", before[before >= 0]), ("after", after[after >= 0])):
            told = torch.cat([weights["words"][[6, *ids[:-1]]], thought[[-1] * len(ids)]], 1)
            scores = library_states(torch, weights, name, told) @ weights["output"].T
            logs = (scores + weights["output_bias"]).log_softmax(1)
            expected -= logs[range(len(ids)), ids].sum().item()
    assert loss(weights, BATCH).item() == pytest.approx(expected, rel=1e-12)


def test_the_gradient_equals_a_numerical_one(torch):
    from vectors.evaluation.baselines.skip_thought_network import loss

    weights = random_weights(torch)

    def halved(*values):
        return loss(dict(zip(weights, values, strict=True)), BATCH) / 2

    assert torch.autograd.gradcheck(halved, tuple(weights.values()), atol=1e-7, rtol=1e-5)


def test_a_batch_with_many_blocks_of_scores_is_the_sum_of_its_parts(torch):
    from vectors.evaluation.baselines.skip_thought_network import loss

    def gradient(copies):
        first = first_weights(np.ones(40_000), 2, 3, seed=0)
        weights = {name: torch.tensor(first[name]).double().requires_grad_() for name in first}
        total = loss(weights, [np.tile(ids, (copies, 1)) for ids in BATCH])
        parts = [total, *torch.autograd.grad(total, list(weights.values()))]
        return np.concatenate([part.detach().numpy().ravel() for part in parts])

    np.testing.assert_allclose(gradient(8), 8 * gradient(1), atol=1e-10)


@pytest.mark.parametrize("half", [None, 1])
@pytest.mark.slow
def test_an_epoch_has_each_triple_of_a_document_once(space, documents, tmp_path, half):
    if half:
        space, documents = build(tmp_path, documents, "--where=half=1"), documents[1::2]
    tokens = parts_of(space).corpus
    names = [*(tokens.lexicon.lemmas[at] for at in range(14)), "?", "."]

    def as_learnt(sentence, end):
        return [*(word if word in names else "?" for word in sentence), *end][:MOST_WORDS]

    expected = [
        [as_learnt(before, "."), as_learnt(middle, ""), as_learnt(after, ".")]
        for each in documents
        for before, middle, after in zip(each, each[1:], each[2:], strict=False)
    ]
    triples = Triples(tokens, 14, 500, tmp_path / "tokens")
    steps = triples.steps_an_epoch
    found = [
        [[names[at] for at in ids if at != PADDING] for ids in triple]
        for batch in islice(triples.batches(seed=0), 2 * steps)
        for triple in zip(*batch, strict=True)
    ]
    first, second = found[: len(expected)], found[len(expected) :]
    assert sorted(first) == sorted(second) == sorted(expected)
    assert expected != first != second
    assert triples.seen_in(steps + 1) == len(expected) + 500


@pytest.mark.parametrize(("steps", "bits"), [(0, 32), (150, 32), (150, 16)])
def test_it_learns_the_topics_from_neighbours_alone(torch, space, tmp_path, steps, bits):
    path = train(space, tmp_path, steps=steps, batch=64, dim=24, units=24, bits=bits)
    vectors = unit(SkipThought(parts_of(path)).infer(f"{w} {w}" for w in np.ravel(TOPICS)))
    cosines, topics = vectors @ vectors.T, np.arange(18) // 6
    is_same = topics[:, None] == topics
    assert (cosines[is_same].min() > cosines[~is_same].max()) == (steps > 0)


def test_the_stored_encoder_is_the_library_gru_and_needs_no_torch(torch, stored, monkeypatch):
    held, rows = arrays(stored), parts_of(stored)
    weights = {name: torch.tensor(held[name]) for name in held if name.startswith("encoder")}
    vector_of = dict(zip(held["keys"], held["vectors"], strict=True)) | {"zzz": held["unknown"]}
    texts = ["skya", "seaa zzz warb skyc", "warf seab"]
    expected = [
        library_states(torch, weights, "encoder", torch.tensor(np.array(vectors)))[-1].numpy()
        for vectors in ([vector_of[word] for word in text.split()] for text in texts)
    ]
    monkeypatch.setitem(sys.modules, "torch", None)
    found = SkipThought(rows).infer(["zzz", *texts, ""])
    np.testing.assert_allclose(found[1:-1], expected, atol=1e-6)
    assert not found[[0, -1]].any()


def test_rarer_words_get_the_least_squares_map_of_their_vectors_in_the_space(space, stored):
    from sklearn.linear_model import LinearRegression

    sources = unit(parts_of(space).vectors.matrix(np.arange(18), "projected"))
    vectors = arrays(stored)["vectors"]
    expected = LinearRegression().fit(sources[:14], vectors[:14]).predict(sources[14:])
    np.testing.assert_allclose(vectors[14:], expected, atol=1e-4)


def test_the_command_says_its_time_keeps_a_record_and_is_evaluated(
    torch, space, documents, tmp_path, capsys
):
    flags = [f"--{name}={value}" for name, value in TINY.items()]
    run("baseline", str(space), "-o", str(tmp_path), *flags, "--epochs=1", status=0)
    assert "will take about 0:" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["skip-thought.npz"]
    rows = parts_of(tmp_path / "skip-thought.npz")
    record = rows.training
    triples = sum(len(sentences[2:]) for sentences in documents)
    assert [record[name] for name in ("dim", "units", "words", "sentences")] == [6, 8, 18, triples]
    pairs = [("seaa skyb", f"{word} wara") for word in np.ravel(TOPICS)]
    scored = zip(pairs, SkipThought(rows).similarities(pairs), strict=True)
    lines = [f"{first}\t{second}\t{score}\n" for (first, second), score in scored]
    (tmp_path / "pairs.tsv").write_text("".join(lines))
    options = ["--pairs", str(tmp_path / "pairs.tsv"), "--resamples=0", "--json"]
    run("evaluate", rows.name, *options, status=0)
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert (result["method"], result["pearson"]) == ("skip-thought", pytest.approx(1))


def break_off(space, out, monkeypatch, action, **settings):
    """Train as for `stored`, and act in the ninth step."""
    from vectors.evaluation.baselines import skip_thought_training

    loss, steps = skip_thought_training.loss, iter(range(1, 13))

    def watched(*arguments):
        if next(steps) == 9:
            action()
        return loss(*arguments)

    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, ZeroDivisionError)):
        patch.setattr(skip_thought_training, "loss", watched)
        train(space, out, steps=12, words=14, **settings)
    (checkpoint,) = out.iterdir()
    return checkpoint


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("action", "interval", "step"),
    [
        (press_ctrl_c, 600, 9),
        (lambda: signal.raise_signal(signal.SIGTERM), 600, 9),
        (lambda: 1 / 0, 0, 8),
    ],
    ids=["ctrl-c", "sigterm", "crash"],
)
def test_a_resumed_run_equals_an_unbroken_one(
    space, stored, tmp_path, monkeypatch, caplog, action, interval, step
):
    handler = signal.getsignal(signal.SIGINT)
    break_off(space, tmp_path, monkeypatch, action, interval=interval)
    assert signal.getsignal(signal.SIGINT) is handler
    with caplog.at_level(logging.INFO, "phrasespace"):
        resumed = train(space, tmp_path, steps=12, words=14)
    assert f"Resuming skip-thought at step {step}," in caplog.text
    np.testing.assert_equal(
        arrays(resumed) | {"description": 0}, arrays(stored) | {"description": 0}
    )
    assert parts_of(resumed).training["loss"] == parts_of(stored).training["loss"]


def test_a_limited_run_can_go_on(space, stored, tmp_path, caplog):
    train(space, tmp_path, steps=3, words=14)
    with caplog.at_level(logging.INFO, "phrasespace"):
        longer = train(space, tmp_path, steps=12, words=14, force=True)
    assert "Resuming skip-thought at step 3," in caplog.text
    np.testing.assert_equal(arrays(longer)["vectors"], arrays(stored)["vectors"])


def test_another_seed_gives_another_network(space, stored, tmp_path):
    other = train(space, tmp_path, steps=12, words=14, seed=1)
    assert not np.allclose(arrays(other)["vectors"], arrays(stored)["vectors"], atol=0.01)


def test_a_checkpoint_of_another_training_is_refused_and_kept(
    torch, space, documents, tmp_path, monkeypatch
):
    checkpoint = break_off(space, tmp_path / "out", monkeypatch, press_ctrl_c)
    whole = checkpoint.read_bytes()
    for other, settings, message in [
        (space, {"units": 9, "seed": 3}, "goes on only with --units 8 --seed 0"),
        (space, {"steps": 0}, "Give --steps 9 or more"),
        (build(tmp_path, documents[::-1]), {}, "trained on other tokens"),
    ]:
        with pytest.raises(InputError, match=message):
            train(other, checkpoint.parent, words=14, force=True, **settings)
    assert checkpoint.read_bytes() == whole
    checkpoint.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match=r"checkpoint is damaged .* Delete it"):
        train(space, checkpoint.parent, words=14)


def with_units(held, units):
    description = json.loads(held["description"].tobytes())
    description["training"]["units"] = units
    return held | {"description": np.array([json.dumps(description).encode()])}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda held: with_units(held, 10**9), "too small"),
        (lambda held: with_units(held, "8"), "no number of units"),
        (lambda held: with_units(held, 7), "`encoder_input` is not"),
        (lambda held: held | {"unknown": held["unknown"].astype(object)}, "`unknown` is not"),
        (lambda held: held | {"unknown": held["unknown"] * np.nan}, "not a finite"),
        (lambda held: {name: held[name] for name in held if name != "unknown"}, "unknown.npy"),
    ],
)
def test_a_damaged_model_is_refused(stored, tmp_path, change, message):
    np.savez(tmp_path / "model.npz", **change(arrays(stored)))
    with pytest.raises(InputError, match=f"model.npz is damaged .*{message}.*Train"):
        SkipThought(parts_of(tmp_path / "model.npz"))


def test_a_header_of_absurd_size_takes_no_memory(stored, tmp_path):
    held, header = arrays(stored), io.BytesIO()
    del held["unknown"]
    np.savez(tmp_path / "model.npz", **held)
    fields = {"descr": "<f4", "fortran_order": False, "shape": (10**15,)}
    np.lib.format.write_array_header_1_0(header, fields)
    with zipfile.ZipFile(tmp_path / "model.npz", "a") as archive:
        archive.writestr("unknown.npy", header.getvalue())
    with pytest.raises(InputError, match="`unknown` is not"):
        SkipThought(parts_of(tmp_path / "model.npz"))


def test_what_cannot_be_trained_is_refused(torch, space, documents, tmp_path):
    with pytest.raises(InputError, match="16 or 32"):
        train(space, tmp_path / "out", bits=20)
    with pytest.raises(InputError, match="no document of this space has three"):
        train(build(tmp_path, [each[:2] for each in documents]), tmp_path / "out")


def test_without_torch_the_error_names_the_extra(space, tmp_path, monkeypatch):
    for name in ("torch", "torch.accelerator"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(InputError, match=r"\[torch\]"):
        train(space, tmp_path)
