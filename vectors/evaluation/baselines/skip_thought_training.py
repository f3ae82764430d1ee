"""Training skip-thought by Adam, with checkpoints. Import this late: torch is an extra."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import torch
from tqdm import tqdm

from corpora.errors import InputError
from corpora.files import new_file
from corpora.log import log
from vectors.evaluation.baselines.skip_thought_network import loss
from vectors.evaluation.baselines.skip_thought_triples import PADDING, Triples
from vectors.evaluation.baselines.skip_thought_weights import (
    Shapes,
    first_weights,
    network_shapes,
    opened,
    read_weights,
)
from vectors.formats.writer import write_arrays

_LONGEST_GRADIENT = 10
_MOMENTS = ("exp_avg", "exp_avg_sq")
_TIMED_STEPS, _TIMED_SECONDS = 5, 10
_AVERAGED_STEPS = 100
_LONGEST_RECORD = 1 << 16


class Progress(msgspec.Struct):
    """`loss` is a running mean, in nats for each predicted word."""

    settings: dict[str, int | float]
    checksum: str
    steps: Annotated[int, msgspec.Meta(ge=1, lt=2**62)] = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    loss: float | None = None


class Trainer:
    """A network and its optimiser, on the GPU if there is one, as the checkpoint left them."""

    def __init__(self, triples: Triples, settings: Mapping[str, Any], checkpoint: Path) -> None:
        self._triples, self._settings, self._checkpoint = triples, settings, checkpoint
        self.progress = Progress(dict(settings), triples.checksum)
        self.device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        shapes = network_shapes(settings["words"], settings["dim"], settings["units"])
        if checkpoint.exists():
            arrays = self._read(shapes)
        else:
            sizes = settings["dim"], settings["units"]
            arrays = first_weights(triples.counts, *sizes, settings["seed"])
        # Copies, as torch aligns its own arrays, and sums may depend on that.
        self._weights = {
            name: torch.tensor(arrays.pop(name), device=self.device, requires_grad=True)
            for name in shapes
        }
        self._adam = torch.optim.Adam(self._weights.values(), settings["rate"], fused=True)
        if self.progress.steps:
            for name, values in self._weights.items():
                state = {moment: arrays.pop(f"{name}_{moment}") for moment in _MOMENTS}
                self._adam.state[values] = {
                    key: torch.tensor(value, dtype=torch.float32, device=self.device)
                    for key, value in {**state, "step": self.progress.steps}.items()
                }

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return {name: values.numpy(force=True) for name, values in self._weights.items()}

    def run(self, steps: int, interval: float, threads: int) -> None:
        """Until so many steps are done in all, with a checkpoint every `interval` seconds."""
        progress, first = self.progress, self.progress.steps
        if first > steps:
            raise InputError(
                f"{self._checkpoint} is at step {first:,}, and this training ends at {steps:,}. "
                f"Give --steps {first} or more, or another --out."
            )
        if first:
            log.info(f"Resuming skip-thought at step {first:,}, from {self._checkpoint}.")
        batches = self._triples.batches(self._settings["seed"], first)
        times: list[float] = []
        is_announced, saved = False, time.perf_counter()
        bar = tqdm(None, "skip-thought", steps, False, unit="step", initial=first, disable=None)
        with bar, _threads(threads), _held_signals() as signals:
            while progress.steps < steps and not signals:
                seconds = self._step(next(batches))
                if not is_announced:
                    times.append(seconds)
                    # The first step is slow, as it sets things up.
                    is_enough = len(times) == _TIMED_STEPS or sum(times[1:]) > _TIMED_SECONDS
                    if is_announced := is_enough:
                        bar.clear()
                        self._announce(steps, float(np.median(times[1:])))
                bar.set_postfix(loss=f"{progress.loss:.3f}", refresh=False)
                bar.update()
                if time.perf_counter() - saved >= interval:
                    self._save()
                    saved = time.perf_counter()
            # Also at the end, as storing the model may yet fail.
            if progress.steps > first:
                self._save()
        if signals:
            log.info(
                f"Stopped at step {progress.steps:,} of {steps:,}. The same command goes on from "
                f"there, and with --steps {progress.steps} stores the model as it is."
            )
            raise KeyboardInterrupt

    def _step(self, batch: Sequence[np.ndarray]) -> float:
        progress, started, cpu_started = self.progress, time.perf_counter(), time.process_time()
        self._adam.zero_grad()
        try:
            with torch.autocast(self.device, torch.bfloat16, self._settings["bits"] == 16):
                total = loss(self._weights, batch)
            total.backward()
            length = torch.nn.utils.clip_grad_norm_(self._weights.values(), _LONGEST_GRADIENT)
            self._adam.step()
        except torch.OutOfMemoryError:
            raise InputError(
                "The GPU is out of memory. Lower --units, --words or --batch."
            ) from None
        if not length.isfinite():
            raise InputError(f"Training diverged at step {progress.steps + 1:,}. Lower --rate.")
        progress.steps += 1
        latest = total.item() / sum(int((ids != PADDING).sum()) for ids in batch[::2])
        mean = progress.loss or 0.0
        progress.loss = mean + (latest - mean) / min(progress.steps, _AVERAGED_STEPS)
        progress.cpu_seconds += time.process_time() - cpu_started
        progress.seconds += (seconds := time.perf_counter() - started)
        return seconds

    def _announce(self, steps: int, seconds_each: float) -> None:
        left = timedelta(seconds=round((steps - self.progress.steps) * seconds_each))
        log.info(
            f"Skip-thought will take about {left} on the {self.device} device: {steps:,} steps of "
            f"{seconds_each:.2g} s, for {self._triples.seen_in(steps):,} sentences. --steps limits "
            "it, and Ctrl-C leaves a checkpoint."
        )

    def _save(self) -> None:
        arrays = self.weights
        for name, values in self._weights.items():
            for moment in _MOMENTS:
                arrays[f"{name}_{moment}"] = self._adam.state[values][moment].numpy(force=True)
        arrays["progress"] = np.frombuffer(msgspec.json.encode(self.progress), np.uint8)
        with new_file(self._checkpoint, force=True, binary=True) as file:
            write_arrays(file, {name: (len(array), [array]) for name, array in arrays.items()})
            file.flush()
            os.fsync(file.fileno())

    def _read(self, shapes: Shapes) -> dict[str, np.ndarray]:
        remedy = "Delete it to start anew, or give another --out."
        with opened(self._checkpoint, remedy) as archive:
            with archive.open("progress.npy") as file:
                # After the array's header, which is one line.
                text = file.read(_LONGEST_RECORD).rpartition(b"\n")[2]
            stored = msgspec.json.decode(text, type=Progress)
            if flags := [
                f"--{name} {stored.settings[name]}"
                for name, value in self._settings.items()
                if stored.settings[name] != value
            ]:
                raise InputError(
                    f"{self._checkpoint} has other settings, and goes on only with "
                    f"{' '.join(flags)}. {remedy}"
                )
            if stored.checksum != self.progress.checksum:
                raise InputError(f"{self._checkpoint} was trained on other tokens. {remedy}")
            self.progress = stored
            moments = {f"{name}_{each}": shapes[name] for name in shapes for each in _MOMENTS}
            return read_weights(archive, {**shapes, **moments})


@contextmanager
def _threads(count: int) -> Iterator[None]:
    earlier = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(earlier)


@contextmanager
def _held_signals() -> Iterator[list[int]]:
    """Ctrl-C and SIGTERM are only noted, so that a step is never half done. A second one acts."""
    noted: list[int] = []

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def note(number: int, frame: object) -> None:
        noted.append(number)
        restore()

    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    heeded = [each for each in numbers if signal.getsignal(each) not in (None, signal.SIG_IGN)]
    earlier = {number: signal.signal(number, note) for number in heeded}
    try:
        yield noted
    finally:
        restore()
