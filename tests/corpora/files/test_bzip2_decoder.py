import bz2
import io
import random

import pytest

from corpora.files.bzip2_blocks import _find_marks
from corpora.files.bzip2_decoder import BlockDecoder

DECODER = BlockDecoder()
RNG = random.Random(0)
SAMPLES = {
    "one byte": b"a",
    "a short cycle": b"abc" * 5000,
    "a cycle as long as a stretch": RNG.randbytes(1024) * 40,
    "runs of every length": b"".join(bytes([n % 251]) * n for n in range(600)),
    "a run that ends the block": b"xaaaa",
    "long runs": bytes(3_000_000),
    "a full block of noise": RNG.randbytes(899_000),
    "long codes": bytes(RNG.choices(range(256), [0.7**n + 1e-6 for n in range(256)], k=300_000)),
}


def only_block(data):
    packed = bz2.compress(data)
    start, end, _ = _find_marks(io.BytesIO(packed), 0)
    return packed, start.bit + 80, end.bit, start.checksum


@pytest.mark.parametrize("name", SAMPLES)
def test_it_undoes_the_standard_library(name):
    assert DECODER.decode(*only_block(SAMPLES[name])) == SAMPLES[name]


def test_random_blocks_at_every_bit_offset():
    rng = random.Random(1)
    for shift in range(200):
        letters = rng.randbytes(rng.choice([1, 2, 9, 200]))
        data = bytes(rng.choices(letters, k=rng.choice([3, 1023, 1025, rng.randint(1, 20_000)])))
        packed, start, end, checksum = only_block(data)
        shifted = (int.from_bytes(packed) << 8 - shift % 8).to_bytes(len(packed) + 1)
        assert DECODER.decode(shifted, start + shift % 8, end + shift % 8, checksum) == data


def test_a_damaged_block_gives_nothing_wrong():
    rng = random.Random(2)
    data = bytes(rng.choices(b"aaaabbcdefghijklmnop", k=2000))
    packed, start, end, checksum = only_block(data)
    refused = 0
    for _ in range(1500):
        damaged = bytearray(packed)
        damaged[rng.randrange(14, rng.choice([100, len(packed) - 11]))] ^= rng.randrange(1, 256)
        block = DECODER.decode(bytes(damaged), start, end, checksum)
        assert block in (None, data)
        refused += block is None
    assert refused > 1400
    for cut in range(start - 80, end, 13):
        assert DECODER.decode(packed[: (cut + 7) // 8], start, cut, checksum) is None
