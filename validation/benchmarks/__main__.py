"""Print the benchmark's tables: `python -m validation.benchmarks [TOPIC ...]`."""

import importlib
import pkgutil
import sys
from pathlib import Path

from .harness import HEADER

modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "__main__"]
for topic in sys.argv[1:] or modules:
    run = getattr(importlib.import_module(f"{__package__}.{topic}"), "run", None)
    if run:
        print(f"\n## {topic}\n\n{HEADER}")
        for timing in run():
            print(timing, flush=True)
