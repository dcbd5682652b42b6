"""The systems that ARMILU is compared with."""

from collections.abc import Callable, Sequence

from armilu.notation import Turn

#: Parses turns into graphs. None is a turn that failed, or one from a system whose output means nothing.
System = Callable[[Sequence[Turn]], list[str | None]]
