"""Covariances, confidence limits, the bootstrap, the fit test and Turnbull's estimate."""
