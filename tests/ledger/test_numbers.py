"""The exact arithmetic that a search rests on."""

from fractions import Fraction
from math import isqrt

import pytest

from atlas_lsp.companions.ledger.numbers import exact, may_be_prime, spelt, whole_root
from tests.support.ledger import searched


def test_primes_agree_with_trial_division():
    for n in [*range(-3, 5000), *range(2**32 - 40, 2**32 + 40)]:
        assert may_be_prime(n) is (n > 1 and all(n % d for d in range(2, isqrt(n) + 1))), n


@pytest.mark.parametrize(
    "composite", [23 * 89, 151 * 751 * 28351, 48781 * 97561, 149491 * 747451 * 34233211]
)
def test_a_number_that_fools_a_few_bases_is_no_prime(composite):
    assert not may_be_prime(composite)


@pytest.mark.parametrize("degree", [2, 3, 7, 100])
@pytest.mark.parametrize("root", [2, 3, 65535, 65536, 10**30 + 7])
def test_a_root_is_found_only_if_it_is_whole(root, degree):
    found = [whole_root(root**degree + step, degree) for step in (-1, 0, 1)]
    assert found == [None, root, None]


def test_a_number_of_any_length_is_read_and_written(tmp_path):
    value = Fraction(-(10**6000) - 1, 3)
    assert exact(spelt(value)) == value and exact("1.5e-2") == Fraction(3, 200)
    assert "(6,000 digits)" in searched(tmp_path, f"n < {'8' * 6000}", "n ∈ ℕ").search_summary
    assert "over 300 symbols" in searched(tmp_path, f"n < {'8' * 10**5}", "n ∈ ℕ").search_summary
