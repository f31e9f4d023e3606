"""The possibility distribution of a quantity, as users get it."""

from typing import Any

from ..inference.possibility import LikelihoodPossibility


class Possibility(LikelihoodPossibility):
    """A `LikelihoodPossibility` that can draw itself."""

    def plot(self, ax: Any = None) -> Any:
        """Draw the distribution on `ax`, and return that."""
        from ..plots.likelihood import plot_possibility

        return plot_possibility(self, ax)
