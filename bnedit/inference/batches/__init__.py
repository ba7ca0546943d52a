"""Variable elimination for many cases at once."""

from typing import TYPE_CHECKING

from bnedit.lazy import on_first_use

if TYPE_CHECKING:
    from bnedit.inference.batches.routing import Batch, require_exact
else:
    __getattr__, __dir__ = on_first_use(__name__)

__all__ = ["Batch", "require_exact"]
