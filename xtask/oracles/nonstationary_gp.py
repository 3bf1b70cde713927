"""Print the curve of the `nonstationary-gp` scenario, as kept in crates/scenarios/src.

It is the first positive draw of a Gaussian process with mean 0.55, variance 0.1 and a
nonstationary Matern correlation of smoothness 4, whose squared length scale rises from 1 to 16
around time 6.
"""

import numpy as np
from numpy.typing import NDArray

SMOOTHNESS = 4


def correlation(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """A Matern kernel is a gamma mixture of Gaussian ones, which needs no Bessel function."""
    scale = 1 + 15 * np.exp(-((times - 6) ** 2) / (2 * 0.75**2))
    mean_scale = np.add.outer(scale, scale) / 2
    distance = np.subtract.outer(times, times) ** 2 / mean_scale
    rates = np.linspace(0.01, 40, 4000)
    weights = rates ** (SMOOTHNESS - 1) * np.exp(-rates)
    matern = np.zeros_like(distance)
    for rate, weight in zip(rates, weights / weights.sum(), strict=True):
        matern += weight * np.exp(-SMOOTHNESS * distance / rate)
    result: NDArray[np.float64] = (
        np.outer(scale, scale) ** 0.25 / np.sqrt(mean_scale) * matern
    )
    return result


def main() -> None:
    times = np.linspace(0, 12, 241)
    factor = np.linalg.cholesky(0.1 * correlation(times) + 1e-10 * np.eye(times.size))
    rng = np.random.default_rng(2020)
    sizes = np.zeros_like(times)
    while sizes.min() <= 0:
        sizes = 0.55 + factor @ rng.standard_normal(times.size)
    print(
        "// Written by xtask/oracles/nonstationary_gp.py: Ne at times 0, 0.05, ..., 12.\n["
    )
    for row in range(0, sizes.size, 12):
        print("    " + " ".join(f"{size:.4f}," for size in sizes[row : row + 12]))
    print("]")


if __name__ == "__main__":
    main()
