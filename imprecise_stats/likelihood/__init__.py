"""The robust, optimistic and censored criteria."""
