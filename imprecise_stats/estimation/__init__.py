"""One problem type: whether it has a maximum, which solver applies, and solving it."""
