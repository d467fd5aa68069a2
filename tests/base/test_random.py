"""R's own numbers are in the transcripts; these are the properties that they cannot show."""

import copy
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from rstep import rbeta, rbinom, rexp, rmultinom, rnorm, rpois, rt, runif, sample, set_seed
from rstep.base import random, rejection
from rstep.base.random import stream
from rstep.errors import ArgumentError


def test_a_private_stream_is_the_seeded_one_and_leaves_the_global_alone():
    set_seed(9)
    expected = sample(50)
    set_seed(1)
    assert (stream(9).permutation(50) + 1).tolist() == expected.tolist()
    assert stream(None).uniform(1)[0] == pytest.approx(0.2655086631421)


def test_seeding_at_random():
    set_seed(None)
    first = runif(4)
    set_seed(None)
    assert not np.array_equal(first, runif(4))


def test_compiled_loops_give_the_same_draws(monkeypatch):
    def draws():
        set_seed(2)
        weights = runif(300).round(1) + 0.1
        samples = [sample(300, 200, replace, prob) for replace in (False, True) for prob in (None, weights)]
        counts = [
            rbinom(200, 90, weights / 2),
            rpois(200, 30 * weights),
            rmultinom(30, 99, weights[:5]).ravel(),
        ]
        return np.concatenate([*samples, *counts, rexp(200), rt(200, 5), rbeta(200, weights, 2), runif(1)])

    monkeypatch.setattr(random, "COMPILE_ABOVE", np.inf)
    plain = draws()
    monkeypatch.setattr(random, "COMPILE_ABOVE", 0)
    np.testing.assert_allclose(draws(), plain, rtol=1e-14)


def test_the_quick_test_of_a_poisson_draw_accepts_only_what_the_exact_one_does():
    for mean in np.geomspace(10, 500, 200):
        for count in range(int(mean - 1.1484)):
            exact, rounded = rejection.poisson_masses(count, mean)
            assert exact >= rounded * (1 - (mean - count) ** 3 / (6 * mean**2))


def test_kinds_of_population():
    values = pd.Series([10, 20, 30], index=[7, 8, 9])
    assert isinstance(sample(values), np.ndarray)
    assert sorted(sample(values)) == [10, 20, 30]
    assert list(sample(pd.Categorical(["b"], ["b", "a"])).categories) == ["b", "a"]
    assert sample([7]).tolist() == [7]  # R would permute 1 to 7.
    assert sample(0).tolist() == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample(3, 4), "replace=True"),
        (lambda: sample(3, 2, prob=[1, 0, 0]), "positive prob"),
        (lambda: sample(3, 2, True, [0, 0, 0]), "positive prob"),
        (lambda: sample(3, 2, prob=[1, 2]), "2 values"),
        (lambda: sample(2, prob=[1, -1]), "prob"),
        (lambda: sample(1e12), "size"),
        (lambda: sample(pd.DataFrame({"x": [1]})), "iloc"),
        (lambda: rnorm(-1), "n must"),
        (lambda: rnorm(2, sd=-1), "sd"),
        (lambda: runif(2, 1, 0), "max - min"),
        (lambda: rbinom(2, 1.5, 0.5), "whole"),
        (lambda: rbinom(2, 1, 1.5), "prob"),
        (lambda: rexp(2, 0), "rate"),
        (lambda: set_seed("1"), "seed"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


@pytest.mark.parametrize(("seed", "same"), [(None, False), (1, True)])
def test_a_forked_worker_seeds_an_unseeded_stream_afresh(monkeypatch, seed, same):
    parent = random.Stream(seed)
    parent.indices(10, 3)
    workers = [copy.deepcopy(parent), copy.deepcopy(parent)]
    monkeypatch.setattr(os, "getpid", lambda: -1)
    assert np.array_equal(workers[0].uniform(4), workers[1].uniform(4)) == same


def test_threads_share_the_stream_without_repeating_a_draw():
    set_seed(3)
    expected = np.sort(rexp(4000))
    set_seed(3)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda _: rexp(10), range(400)))
    np.testing.assert_allclose(np.sort(np.concatenate(parts)), expected, rtol=1e-14)


def test_long_and_short_calls_draw_alike():
    set_seed(4)
    whole = rt(30_000, 3)
    set_seed(4)
    np.testing.assert_allclose(np.concatenate([rt(7, 3) for _ in range(300)]), whole[:2100], rtol=1e-11)


def test_the_old_sampler_refuses_a_population_that_one_uniform_number_cannot_cover():
    set_seed(1, sample_kind="Rounding")
    try:
        with pytest.raises(ArgumentError, match="population is at most 2,147,483,647"):
            sample(10**10, 3)
    finally:
        set_seed(None, sample_kind="Rejection")
