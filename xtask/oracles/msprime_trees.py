"""Print statistics of trees simulated by msprime, a tab-separated row for each.

Usage: msprime_trees.py SCENARIO REPLICATES SAMPLING_TIME...

The columns are the first, middle and last coalescent times, the total length, and the total length
of the tips' own branches, which also depends on the topology.
"""

import itertools
import math
import sys

import msprime


def boom_bust(time: float) -> float:
    return (
        0.4
        + 0.25 * math.sin((5.5 - time) / 3)
        + 0.75 * math.exp(-((time - 5) ** 2) / 0.4)
    )


# Points (age, Ne), joined by straight lines in log Ne.
CURVES: dict[str, list[tuple[float, float]]] = {
    "bottleneck": [(0, 1), (4, 1), (4, 0.1), (6, 0.1), (6, 1)],
    "broken-exponential": [(0, 0.3), (4.5, 0.45), (5, 0.15), (10, 0.8)],
    "boom-bust": [(step / 25, boom_bust(step / 25)) for step in range(500)],
}


def demography(points: list[tuple[float, float]]) -> msprime.Demography:
    model = msprime.Demography.isolated_model([points[0][1]])
    for (start, size), (end, end_size) in itertools.pairwise(points):
        if end > start:
            rate = math.log(size / end_size) / (end - start)
            model.add_population_parameters_change(
                start, initial_size=size, growth_rate=rate
            )
    model.add_population_parameters_change(
        points[-1][0], initial_size=points[-1][1], growth_rate=0
    )
    return model


def main() -> None:
    scenario, replicates, *times = sys.argv[1:]
    tips = len(times)
    for trees in msprime.sim_ancestry(
        [msprime.SampleSet(1, time=float(time)) for time in times],
        demography=demography(CURVES[scenario]),
        ploidy=1,
        num_replicates=int(replicates),
        random_seed=1,
    ):
        tree = trees.first()
        joins = sorted(trees.nodes_time[tips:])
        external = sum(tree.branch_length(tip) for tip in range(tips))
        row = [
            joins[0],
            joins[len(joins) // 2],
            joins[-1],
            tree.total_branch_length,
            external,
        ]
        print(*row, sep="\t")


if __name__ == "__main__":
    main()
