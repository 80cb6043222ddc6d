"""The measurements behind the papers' plots and claims.

For a plot, a function returns named arrays. For claims, it yields the rows of a table, by image.
"""

from typing import Any

Entry = dict[str, Any]  # an image's notes, with its `image`, its `modes` or its dictionary's arrays
