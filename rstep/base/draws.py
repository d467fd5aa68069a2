"""The sequential loops behind the random stream. Each runs as it is, or compiled by numba when it is long.

They allocate nothing and only index their arrays, which plain Python is given as memoryviews.
Loops that start with `(uniform, out, done)` fill `out` from position `done` until it is full or the uniform
numbers run out. They return the new `done` and how many uniform numbers the finished draws used.
"""

import math

import numpy as np


def shrinking_places(candidates: np.ndarray, out: np.ndarray, items: int, span: int) -> tuple[int, int]:
    """Places in an urn that loses one of its `items` with each draw, and how many candidates that took.

    A candidate counts modulo `span`, the least power of two that covers the urn, and is passed over if it
    then lies outside the urn.
    """
    found = 0
    for seen in range(len(candidates)):
        if found == len(out):
            return found, seen
        place = candidates[seen] & (span - 1)
        if place < items:
            out[found] = place
            found += 1
            items -= 1
            if 2 * items == span:
                span = items
    return found, len(candidates)


def followed_by_coins(fits: np.ndarray, width: int, starts: np.ndarray) -> tuple[int, int]:
    """Fills `starts` with where the accepted candidates begin, if each is followed by one number for a coin.

    `fits[i]` says whether the `width` numbers from position i make a candidate that is accepted.
    """
    found = position = 0
    while found < len(starts) and position + 1 < len(fits):
        if fits[position]:
            starts[found] = position
            found += 1
            position += 1
        position += width
    return found, position


def take_from_urn(places: np.ndarray, urn: np.ndarray) -> None:
    """Replace each place by the item found there; the urn's last item fills the gap."""
    for i in range(len(places)):
        place = places[i]
        places[i] = urn[place]
        urn[place] = urn[len(urn) - 1 - i]


def sink(keys: np.ndarray, heap: np.ndarray, node: int, size: int) -> None:
    key = keys[node]
    item = heap[node]
    while 2 * node + 1 < size:
        lesser = 2 * node + 1
        if lesser + 1 < size:
            lesser += keys[lesser + 1] < keys[lesser]
        if keys[lesser] >= key:
            break
        keys[node] = keys[lesser]
        heap[node] = heap[lesser]
        node = lesser
    keys[node] = key
    heap[node] = item


def heap_sort(keys: np.ndarray, heap: np.ndarray) -> None:
    """Sorts the keys from the greatest to the least, and `heap` with them, by the textbook's heapsort.

    The sort is not stable, and a weighted sample equals R's only if tied weights fall in this order.
    """
    for parent in range(len(heap) // 2 - 1, -1, -1):
        sink(keys, heap, parent, len(heap))
    for size in range(len(heap) - 1, 0, -1):
        keys[0], keys[size] = keys[size], keys[0]
        heap[0], heap[size] = heap[size], heap[0]
        sink(keys, heap, 0, size)


def weighted_urn(mass: np.ndarray, uniform: np.ndarray, out: np.ndarray) -> None:
    """Draws without replacement by inversion, on a tree of partial sums whose leaves are the second half."""
    leaves = len(mass) // 2
    for node in range(leaves - 1, 0, -1):
        mass[node] = mass[2 * node] + mass[2 * node + 1]
    for i in range(len(uniform)):
        node = 1
        target = uniform[i] * mass[1]
        while node < leaves:
            node *= 2
            if target > mass[node] and mass[node + 1] > 0:
                target -= mass[node]
                node += 1
        out[i] = node - leaves
        mass[node] = 0.0
        while node > 1:
            node //= 2
            mass[node] = mass[2 * node] + mass[2 * node + 1]


def alias_table(cutoff: np.ndarray, alias: np.ndarray, queue: np.ndarray, heavy: int) -> None:
    """Walker's table (Ripley 1987, algorithm 3.13B): item i is kept with chance cutoff[i], else alias[i].

    The cutoffs start as the weights over their mean. In the queue, those of at least 1 begin at `heavy`.
    """
    for position in range(len(queue) - 1):
        if not position < heavy < len(queue):
            break
        item = queue[position]
        donor = queue[heavy]
        alias[item] = donor
        cutoff[donor] += cutoff[item] - 1
        heavy += cutoff[donor] < 1


def binomial(
    uniform: np.ndarray, out: np.ndarray, done: int, sizes: np.ndarray, probs: np.ndarray
) -> tuple[int, int]:
    """Kachitvichyanukul and Schmeiser (1988): inversion for means under 30, else BTPE."""
    used = 0
    last_size = 0.0
    last_prob = 0.0
    while done < len(out) and used + 2 <= len(uniform):
        n = sizes[min(done, len(sizes) - 1)]
        prob = probs[min(done, len(probs) - 1)]
        p = min(prob, 1 - prob)
        q = 1 - p
        is_new = n != last_size or p != last_prob
        last_size = n
        last_prob = p
        count = 0
        if 0 < n * p < 30:
            if is_new:
                odds = p / q
                at_zero = q if n == 1 else q**n
            left = uniform[used]
            mass = at_zero
            used += 1
            while left >= mass and count < n:
                left -= mass
                count += 1
                mass *= odds * ((n + 1) / count - 1)
        elif n * p > 0:
            if is_new:
                # The hat: a triangle, two parallelograms beside it, and two exponential tails.
                peak = n * p + p
                variance = n * p * q
                mode = int(peak)
                radius = int(2.195 * math.sqrt(variance) - 4.6 * q) + 0.5
                low = mode + 0.5 - radius
                high = mode + 0.5 + radius
                height = 0.134 + 20.5 / (15.3 + mode)
                left_rate = (peak - low) / (peak - low * p)
                right_rate = (high - peak) / (high * q)
                left_rate = left_rate * (1 + left_rate / 2)
                right_rate = right_rate * (1 + right_rate / 2)
                body = radius * (1 + 2 * height)
                left_end = body + height / left_rate
                area = left_end + height / right_rate
            u = uniform[used] * area
            v = uniform[used + 1]
            used += 2
            if u <= radius:
                count = int(mode + 0.5 - radius * v + u)
            else:
                if u <= body:
                    x = low + (u - radius) / height
                    v = v * height + 1 - abs(mode + 0.5 - x) / radius
                elif u <= left_end:
                    x = low + math.log(v) / left_rate
                    v = v * (u - body) * left_rate
                else:
                    x = high - math.log(v) / right_rate
                    v = v * (u - left_end) * right_rate
                count = int(x)
                if not (0 <= count <= n and 0 < v <= 1):
                    continue
                # The log of the mass, relative to the mode's, is within `slack` of a parabola.
                gap = abs(count - mode)
                excess = math.log(v) + gap * gap / (2 * variance)
                slack = gap / variance * ((gap * (gap / 3 + 0.625) + 1 / 6) / variance + 0.5)
                squeezed = gap < variance / 2 - 1
                if squeezed and excess > slack:
                    continue
                if not (squeezed and excess < -slack):
                    bound = math.lgamma(mode + 1.0) + math.lgamma(n - mode + 1)
                    bound -= math.lgamma(count + 1.0) + math.lgamma(n - count + 1)
                    if squeezed and gap > 20:
                        # The paper adds two Stirling terms that it should subtract, and R's draws follow it.
                        bound += (1 / (count + 1) + 1 / (n - count + 1)) / 6
                    if math.log(v) > bound + (count - mode) * math.log(p / q):
                        continue
        out[done] = int(n) - count if prob > 0.5 else count
        done += 1
    return done, used


def multinomial(
    uniform: np.ndarray, out: np.ndarray, done: int, size: float, left: np.ndarray, chances: np.ndarray
) -> tuple[int, int]:
    """Each count is binomial among the `left[0]` trials, with one of `chances`. The last takes the rest."""
    used = 0
    width = len(chances)
    place = done % width
    while done < len(out):
        if place == 0:
            left[0] = size
        if place == width - 1 or chances[place] >= 1:
            out[done] = int(left[0])
        else:
            found, taken = binomial(uniform[used:], out[done : done + 1], 0, left, chances[place : place + 1])
            used += taken
            if not found:
                break
        left[0] -= out[done]
        done += 1
        place = place + 1 if place + 1 < width else 0
    return done, used


HELPERS = (sink, binomial)
