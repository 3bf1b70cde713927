"""Print the least CPU seconds that DendroPy takes to read FILE, given FORMAT and REPEATS."""

import sys
import time

import dendropy


def seconds(path: str, schema: str) -> float:
    """Time one reading of every tree."""
    start = time.process_time()
    dendropy.TreeList.get(path=path, schema=schema)
    return time.process_time() - start


if __name__ == "__main__":
    sys.setrecursionlimit(100_000)
    print(min(seconds(sys.argv[1], sys.argv[2]) for _ in range(int(sys.argv[3]))))
