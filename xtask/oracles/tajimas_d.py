"""Prints DendroPy's Tajima's D for the fixture alignment's columns without ambiguity.

Usage: python xtask/oracles/tajimas_d.py crates/sequence/tests/fixtures/nodes.tsv
"""

import csv
import sys

import dendropy
from dendropy.calculate import popgenstat

with open(sys.argv[1], newline="") as table:
    rows = [row for row in csv.DictReader(table, delimiter="\t") if row["sequence"]]
columns = zip(*(row["sequence"] for row in rows))
plain = [column for column in columns if set(column) <= set("acgt")]
sequences = {row["label"]: "".join(cells) for row, cells in zip(rows, zip(*plain))}
print(popgenstat.tajimas_d(dendropy.DnaCharacterMatrix.from_dict(sequences)))
