"""The measurements behind the papers' plots. They return tables of numbers."""
