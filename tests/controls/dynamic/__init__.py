"""Executors for docs/dynamic.md, written from the docs alone. Each takes different liberties.

|              | Schedule   | Losers       | Work at a pause | Answers        | Chunks             |
|--------------|------------|--------------|-----------------|----------------|--------------------|
| Suspending   | supersteps | awaited      | superstep ends  | as they come   | between supersteps |
| Interrupting | dataflow   | cancelled    | called again    | one at a time  | after release      |
| Lingering    | dataflow   | left running | goes on         | as they come   | at once            |
| Draining     | dataflow   | awaited      | all finishes    | all together   | before release     |
"""

from controls.dynamic.adapters import Draining, Interrupting, Lingering, Suspending

DYNAMIC = [Suspending, Interrupting, Lingering, Draining]
