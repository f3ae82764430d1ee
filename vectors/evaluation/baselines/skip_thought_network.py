"""Skip-thought's loss (Kiros et al. 2015), in torch. Import this late: torch is an extra."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, linear

from vectors.evaluation.baselines.skip_thought_triples import PADDING

Weights = Mapping[str, Tensor]

# Of the scores for every word at once: what a processor's cache holds, and what keeps a GPU busy.
_CPU_SCORES, _GPU_SCORES = 1 << 21, 1 << 26


def loss(weights: Weights, batch: Sequence[np.ndarray]) -> Tensor:
    """Minus the log-probability of the sentences before and after, summed over the batch."""
    before, middle, after = batch
    thoughts = encode(weights, middle)
    states, targets = [], []
    for name, ids in (("before", before), ("after", after)):
        order, present = _longest_first(ids)
        # A decoder is told the word before the one it predicts. Before the first is an end.
        told = np.insert(ids[order, :-1], 0, len(weights["words"]) - 1, axis=1)
        biases = linear(thoughts[order], weights[f"{name}_thought"])
        states += _states(weights, name, told, present, biases)
        targets.append(ids[order].T[present])
    wanted = torch.as_tensor(np.concatenate(targets), device=thoughts.device)
    return _CrossEntropy.apply(torch.cat(states), weights["output"], weights["output_bias"], wanted)


def encode(weights: Weights, ids: np.ndarray) -> Tensor:
    """The encoder's state after the last word of each row."""
    order, present = _longest_first(ids)
    states = _states(weights, "encoder", ids[order], present)
    going_on = [*map(len, states[1:]), 0]
    lasts = [state[rows:] for state, rows in zip(states, going_on, strict=True)]
    return torch.cat(lasts[::-1])[np.argsort(order)]


def _longest_first(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order of the rows, and for each place which of them, in that order, reach it."""
    order = np.argsort((ids == PADDING).sum(axis=1), kind="stable")
    return order, (ids[order] != PADDING).T


def _states(
    weights: Weights, name: str, ids: np.ndarray, present: np.ndarray, biases: Tensor | None = None
) -> list[Tensor]:
    """A GRU's states at each place, of the rows that reach it. `biases` shift each row's gates.

    torch's own GRU has no such biases, and would multiply the sentence's vector again at each word.
    """
    words, recurrent = weights["words"], weights[f"{name}_recurrent"]
    vectors = embedding(torch.as_tensor(ids.T[present], device=words.device), words)
    inputs = linear(vectors, weights[f"{name}_input"], weights[f"{name}_bias"])
    units = recurrent.shape[1]
    state, states = inputs.new_zeros(len(ids), units), []
    for given in inputs.split([rows for rows in present.sum(axis=1).tolist() if rows]):
        state = state[: len(given)]
        if biases is not None:
            given = given + biases[: len(given)]
        gates, proposal = given.split(2 * units, dim=1)
        own_gates, own_proposal = linear(state, recurrent).split(2 * units, dim=1)
        reset, keep = (gates + own_gates).sigmoid().chunk(2, dim=1)
        state = proposal.addcmul(reset, own_proposal).tanh().lerp(state, keep)
        states.append(state)
    return states


class _CrossEntropy(torch.autograd.Function):
    """Of a softmax over all words, with its gradient, a block of states at a time.

    Left to torch, a batch's scores would be stored several times, at 0.5 GB each.
    """

    @staticmethod
    def forward(context: Any, states: Tensor, output: Tensor, bias: Tensor, ids: Tensor) -> Tensor:
        to_states, to_output, to_bias = map(torch.zeros_like, (states, output, bias))
        total, cast = output.new_zeros(()), output.to(states.dtype)
        size = max(64, (_CPU_SCORES if states.is_cpu else _GPU_SCORES) // len(output))
        for block, wanted, to_block in zip(
            states.split(size), ids[:, None].split(size), to_states.split(size), strict=True
        ):
            scores = linear(block, cast, bias)
            errors = scores.softmax(dim=1, dtype=scores.dtype)
            right = errors.gather(1, wanted)
            total -= right.to(total.dtype).clamp(min=1e-30).log().sum()
            errors.scatter_(1, wanted, right - 1)
            to_block.copy_(errors @ cast)
            to_output += errors.T @ block
            to_bias += errors.sum(dim=0)
        context.save_for_backward(to_states, to_output, to_bias)
        return total

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        return (*(outer * gradient for gradient in context.saved_tensors), None)
