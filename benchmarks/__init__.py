"""Time ARMILU beside its peers. `python -m benchmarks --help` lists the suites."""
