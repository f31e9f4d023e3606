"""Result objects and their summaries."""
