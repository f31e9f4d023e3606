"""Side-by-side timings. Each module but `harness` has `run()`, which yields `Timing` rows."""
