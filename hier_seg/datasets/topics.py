"""Which topics of a bag or a live system carry the camera."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topics:
    """The topics of one camera. None means "not named" before the choice, and "not used" after it."""

    color: str | None = None
    depth: str | None = None
    color_info: str | None = None
    depth_info: str | None = None
    cloud: str | None = None
