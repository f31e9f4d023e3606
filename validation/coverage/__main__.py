"""How often default limits cover, and how often tests reject what is true. Prints a Markdown table for each topic.

    python -m validation.coverage [TOPIC ...] [--samples N] [--jobs N]

Rates are among the samples that have an estimate and the limit in question.
"""

import argparse

from joblib import Parallel, delayed

from . import censored, extreme, few_detects, gof, regression

TOPICS = {module.__name__.rpartition(".")[2]: module for module in (censored, extreme, few_detects, regression, gof)}

parser = argparse.ArgumentParser(prog="python -m validation.coverage", description=__doc__)
parser.add_argument("topics", nargs="*", default=list(TOPICS), help=", ".join(TOPICS))
parser.add_argument("--samples", type=int, default=1000)
parser.add_argument("--jobs", type=int, default=1)
options = parser.parse_args()
for name in options.topics:
    topic = TOPICS[name]
    print(f"\n## {name}\n\n| {' | '.join(topic.COLUMNS)} |\n{'|---' * len(topic.COLUMNS)}|")
    tasks = (delayed(topic.row)(*key, options.samples) for key in topic.CELLS)
    for cells in Parallel(options.jobs, return_as="generator")(tasks):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
