"""One walk's steps through a span, forward and back. `recurrence.py` has the same equations.

Only what is sequential is done here. Gradients of the slow weights are sums over steps, and are
left to batched products.
"""

from typing import NamedTuple

import numpy as np

from tem.compiled.algebra import Array, kernel, row_dots, row_sums
from tem.hebbian.compiled.attractor import (
    Cue,
    Store,
    clip,
    close,
    open_cue,
    phi,
    phi_slope,
    recall,
    recall_back,
    write,
    write_back,
)


class Net(NamedTuple):
    w1: Array
    b1: Array
    w2: Array
    b2: Array
    edges: Array  # (layer, module + 1)


class Machine(NamedTuple):
    """All that walks share."""

    transitions: Array
    start_log_sd: Array
    action_sd: Net
    memory_mean: Net
    memory_sd: Net
    decoder: Net
    address: Array
    first_rows: int  # of the decoded module
    hebbian: float
    distrust: float
    infers: bool  # there is a path from memory to position
    two_memories: bool


class Tape(NamedTuple):
    """One walk's inputs and activity, each (time, ...)."""

    symbols: Array
    senses: Array
    actions: Array
    g: Array  # (1 + time, unit): first the g that enters the span
    estimate: Array
    p: Array
    by_senses: Array  # (time, 1 + round, 1, unit)
    by_positions: Array  # (time, 1 + round, g | ĝ, unit)
    pooled: Array  # p_x, averaged over senses
    hidden: Array  # of the network that gives m
    m: Array
    quality: Array
    share: Array  # of memory in g: σ_a² / (σ_a² + σ_m²)


class Gradients(NamedTuple):
    """The first five come in as gradients of the trace. The others start at zero."""

    estimate: Array  # leaves as the gradient before the clip
    g: Array  # (1 + time, unit)
    p: Array
    by_senses: Array  # (time, 1, unit); leaves as the gradient of x̃
    by_positions: Array  # (time, g | ĝ, unit)
    m: Array
    log_sd_gap: Array  # of log σ_a - log σ_m


@kernel
def evaluate(net: Net, x: Array, hidden: Array, out: Array) -> None:
    w1, b1, w2, b2, edges = net
    for k in range(len(b1)):
        hidden[k] = b1[k]
    for k in range(len(b2)):
        out[k] = b2[k]
    for f in range(edges.shape[1] - 1):
        row_sums(w1, edges[0, f], edges[0, f + 1], edges[1, f], edges[1, f + 1], x, hidden)
    for k in range(len(b1)):
        if hidden[k] < 0:
            hidden[k] = np.exp(hidden[k]) - 1
    for f in range(edges.shape[1] - 1):
        row_sums(w2, edges[1, f], edges[1, f + 1], edges[2, f], edges[2, f + 1], hidden, out)


@kernel
def evaluate_back(net: Net, hidden: Array, d_out: Array) -> Array:
    """The gradient of the input."""
    w1, _, w2, _, edges = net
    d_hidden, d_x = np.zeros_like(hidden), np.zeros(len(w1), w1.dtype)
    for f in range(edges.shape[1] - 1):
        row_dots(w2, edges[1, f], edges[1, f + 1], edges[2, f], edges[2, f + 1], d_out, d_hidden)
    for k in range(len(hidden)):
        d_hidden[k] *= min(hidden[k] + 1, 1)
    for f in range(edges.shape[1] - 1):
        row_dots(w1, edges[0, f], edges[0, f + 1], edges[1, f], edges[1, f + 1], d_hidden, d_x)
    return d_x


@kernel
def recall_error(machine: Machine, p: Array, symbol: int) -> float:
    """e = ½ |x - dec(p)|²."""
    net = machine.decoder
    senses, guess = np.zeros(len(net.w1), p.dtype), np.empty_like(net.b2)
    for k in range(machine.first_rows * len(senses)):
        senses[k % len(senses)] += p[k]
    evaluate(net, senses, np.empty_like(net.b1), guess)
    largest, total, squares = guess[0], 0.0, 0.0
    for k in range(len(guess)):
        largest = max(largest, guess[k])
    for k in range(len(guess)):
        guess[k] = np.exp(guess[k] - largest)
        total += guess[k]
    for k in range(len(guess)):
        squares += (guess[k] / total - (k == symbol)) ** 2
    return 0.5 * squares


@kernel
def bounded_log_sd(x: np.floating) -> np.floating:
    """6 tanh(x) - 2, by one exponential."""
    real = type(x)
    return real(4) - real(12) / (np.exp(x + x) + real(1))  # type: ignore[no-any-return]


@kernel
def correct_position(machine: Machine, tape: Tape, t: int) -> None:
    """Fuse ĝ with the position that the senses recall."""
    recalled = tape.by_senses[t, -1, 0]
    pooled, m, quality = tape.pooled[t], tape.m[t], tape.quality[t]
    n_senses = len(recalled) // len(pooled)
    for row in range(len(pooled)):
        total = 0.0
        for s in range(n_senses):
            total += recalled[row * n_senses + s]
        pooled[row] = total / n_senses
    evaluate(machine.memory_mean, pooled, tape.hidden[t], m)
    error, edges = recall_error(machine, recalled, tape.symbols[t]), machine.memory_mean.edges[2]
    for f in range(len(edges) - 1):
        total = 0.0
        for k in range(edges[f], edges[f + 1]):
            total += m[k] * m[k]
        quality[2 * f], quality[2 * f + 1] = total, error

    hidden, action, memory = np.empty_like(tape.hidden[t]), np.empty_like(m), np.empty_like(m)
    evaluate(machine.action_sd, tape.g[t], hidden, action)
    evaluate(machine.memory_sd, quality, hidden, memory)
    is_first = tape.actions[t] == len(machine.transitions) - 1
    share, g = tape.share[t], tape.g[t + 1]
    for k in range(len(m)):
        sd_a = np.exp(machine.start_log_sd[k] if is_first else bounded_log_sd(action[k]))
        sd_m = np.exp(bounded_log_sd(memory[k])) + machine.distrust
        share[k] = sd_a * sd_a / (sd_a * sd_a + sd_m * sd_m)
        g[k] += share[k] * (clip(m[k]) - g[k])


@kernel
def infer(machine: Machine, store: Store, cue: Cue, tape: Tape, t: int) -> None:
    """ĝ, p_x, g and p."""
    estimate, g, senses, p = tape.estimate[t], tape.g[t + 1], tape.senses[t], tape.p[t]
    estimate[:] = 0
    row_sums(machine.transitions[tape.actions[t]], 0, len(g), 0, len(g), tape.g[t], estimate)
    for k in range(len(g)):
        g[k] = estimate[k] = clip(estimate[k])
    if machine.infers:
        h = tape.by_senses[t]
        for k in range(len(p)):
            h[0, 0, k] = senses[k]
        recall(store, cue, t, h)
        correct_position(machine, tape, t)
    spread(machine.address, g, p)
    for k in range(len(p)):
        p[k] = phi(p[k] * senses[k])
    if machine.two_memories:
        write(store, t, machine.hebbian, p, tape.by_senses[t, -1, 0])


@kernel
def infer_back(
    machine: Machine, store: Store, cue: Cue, tape: Tape, d: Gradients, d_store: Array, t: int
) -> None:
    d_p, d_g, d_estimate, d_senses = d.p[t], d.g[t + 1], d.estimate[t], d.by_senses[t, 0]
    estimate, senses, p, address = tape.estimate[t], tape.senses[t], tape.p[t], machine.address
    n_senses = len(p) // len(address)
    if machine.two_memories:
        write_back(machine.hebbian, d_store[0, t], d_store[1, t], d_p, d_senses)
    work = np.empty_like(p)
    for k in range(len(p)):
        d_p[k] *= phi_slope(p[k])
        work[k] = d_p[k] * senses[k]
    spread_back(address, work, d_g)

    if machine.infers:
        m, share, d_m, d_gap = tape.m[t], tape.share[t], d.m[t], d.log_sd_gap[t]
        for k in range(len(m)):
            d_m[k] = d_g[k] * share[k] if abs(m[k]) < 1 else 0
            d_g[k] *= 1 - share[k]
            d_gap[k] = 2 * share[k] * d_g[k] * (clip(m[k]) - estimate[k])
        d_pooled = evaluate_back(machine.memory_mean, tape.hidden[t], d_m)
        for row in range(len(d_pooled)):
            for s in range(n_senses):
                d_senses[row * n_senses + s] += d_pooled[row] / n_senses
        recall_back(store, cue, t, tape.by_senses[t], d.by_senses[t], d_store)
    else:
        d_senses[:] = 0
    spread(address, tape.g[t + 1], work)
    for k in range(len(p)):
        d_senses[k] += d_p[k] * work[k]
    for k in range(len(d_g)):
        d_estimate[k] = d_estimate[k] + d_g[k] if abs(estimate[k]) < 1 else 0
    row_dots(machine.transitions[tape.actions[t]], 0, len(d_g), 0, len(d_g), d_estimate, d.g[t])


@kernel
def generate(machine: Machine, store: Store, cue: Cue, tape: Tape, t: int) -> None:
    """p_g and p_ĝ."""
    h = tape.by_positions[t]
    spread(machine.address, tape.g[t + 1], h[0, 0])
    spread(machine.address, tape.estimate[t], h[0, 1])
    recall(store, cue, t, h)
    write(store, t, machine.hebbian, tape.p[t], h[-1, 0])


@kernel
def generate_back(
    machine: Machine, store: Store, cue: Cue, tape: Tape, d: Gradients, d_store: Array, t: int
) -> None:
    delta = d.by_positions[t]
    write_back(machine.hebbian, d_store[0, t], d_store[1, t], d.p[t], delta[0])
    recall_back(store, cue, t, tape.by_positions[t], delta, d_store)
    spread_back(machine.address, delta[0], d.g[t + 1])
    spread_back(machine.address, delta[1], d.estimate[t])


@kernel
def spread(address: Array, g: Array, out: Array) -> None:
    n_senses = len(out) // len(address)
    for row in range(len(address)):
        out[row * n_senses : (row + 1) * n_senses] = g[address[row]]


@kernel
def spread_back(address: Array, d_out: Array, d_g: Array) -> None:
    n_senses = len(d_out) // len(address)
    for row in range(len(address)):
        total = 0.0
        for s in range(n_senses):
            total += d_out[row * n_senses + s]
        d_g[address[row]] += total


@kernel
def forward(
    machine: Machine,
    stores: tuple[Store, Store],
    cues: tuple[Cue, Cue],
    tape: Tape,
    closed: tuple[Array, Array],
) -> None:
    """`stores` are read by position and by senses; with one memory they are the same.

    With two, inference never reads M, so each memory can have the cache to itself in turn.
    """
    open_cue(stores[0], cues[0])
    if machine.infers:
        open_cue(stores[1], cues[1])
    for t in range(len(tape.p)):
        infer(machine, stores[1], cues[1], tape, t)
        if not machine.two_memories:
            generate(machine, stores[0], cues[0], tape, t)
    if machine.two_memories:
        close(stores[1], closed[1])
        for t in range(len(tape.p)):
            generate(machine, stores[0], cues[0], tape, t)
    close(stores[0], closed[0])


@kernel
def backward(
    machine: Machine, stores: tuple[Store, Store], cues: tuple[Cue, Cue], tape: Tape, d: Gradients
) -> None:
    n_steps, n_units = tape.p.shape
    d_store = np.zeros((2, n_steps, n_units), tape.p.dtype)  # of its d and its b
    if machine.two_memories:
        for t in range(n_steps - 1, -1, -1):
            generate_back(machine, stores[0], cues[0], tape, d, d_store, t)
        d_store[:] = 0
    for t in range(n_steps - 1, -1, -1):
        if not machine.two_memories:
            generate_back(machine, stores[0], cues[0], tape, d, d_store, t)
        infer_back(machine, stores[1], cues[1], tape, d, d_store, t)
