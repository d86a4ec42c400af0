"""scripts/benchmark [PART]..."""

import importlib
import sys

PARTS = ("game", "evolution", "workflow", "learning")

if unknown := set(sys.argv[1:]).difference(PARTS):
    sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from {', '.join(PARTS)}.")
for part in sys.argv[1:] or PARTS:
    importlib.import_module(f"benchmarks.{part}").main()
