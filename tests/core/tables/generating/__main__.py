"""A longer run, on the seeds from FIRST on: python -m tests.core.tables.generating FIRST COUNT"""

import sys
from collections import Counter

from tests.core.tables.generating import KINDS, outcomes

if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    for kind in sys.argv[3:] or KINDS:
        ends = Counter((table.is_settled, end) for table, end in outcomes(kind, range(first, first + count)))
        print(
            kind, {f"{end}{'' if settled else ' (unsettled)'}": n for (settled, end), n in ends.most_common()}
        )
