"""Comparisons of families, methods and solvers, and simulation."""

import lazy_loader

# The stub beside this file lists the public names, which load on first use (SPEC 1).
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
