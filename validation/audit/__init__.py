"""A seeded differential audit: random hard problems, judged by oracles that share no code with the package.

    python -m validation.audit --problems 20000 --jobs 2
    python -m validation.audit --show 1234

`generate` draws a `Problem`, and a `Session` puts it to the package through its public names alone. The oracles are
`densities`, `criterion`, `search`, `existence` and `region`. The judges are `fits`, `limits` and `answers`.

To add a family, give it an entry in `densities.FAMILIES` and in `generate.TRUTHS`. To add an estimator, give it one in
`criterion.TERMS`. To add a limit or any other question, write a function that yields findings, and list it in
`run.QUESTIONS`.
"""
