"""The true state of a room. Only the renderer and the judge read it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import transform
from hier_seg.sim.materials import Material
from hier_seg.sim.mesh import Mesh, join, placed


@dataclass(frozen=True, eq=False)
class Piece:
    mesh: Mesh
    material: Material
    part: str = ""
    """The piece's label, where it is more specific than its body's."""


@dataclass(frozen=True, eq=False)
class Body:
    """A rigid thing. In its own frame it stands on z = 0 and faces -y."""

    label: str
    pieces: list[Piece]
    pose: Floats = field(default_factory=placed)

    def moved(self, pose: Floats) -> Body:
        return replace(self, pose=pose @ self.pose)

    @cached_property
    def mesh(self) -> Mesh:
        """All pieces, in the body's own frame."""
        return join(piece.mesh for piece in self.pieces)

    @cached_property
    def bounds(self) -> Floats:
        """The low and the high corner, in the body's own frame."""
        return self.mesh.bounds()

    def centre(self, part: str = "") -> Floats:
        """The middle of the body, or of one of its parts, in the room."""
        mesh = join(piece.mesh for piece in self.pieces if part in ("", piece.part))
        return transform(self.pose, mesh.bounds().mean(axis=0))


@dataclass(frozen=True, eq=False, kw_only=True)
class FridgeDoor(Body):
    """A door whose own z axis is its hinge, and whose first piece is its leaf."""

    swing: int
    """The sign of the turn that opens it: -1 when hinged on the viewer's left, 1 on the right."""
    bar: Floats
    """The two ends of the stretch of the handle's axis that fingers fit around."""

    def turned(self, angle: float) -> FridgeDoor:
        return replace(self, pose=self.pose @ placed(yaw=self.swing * angle))


@dataclass(frozen=True, eq=False)
class Lighting:
    lamp: Floats
    """The centre of the ceiling light."""
    tint: Floats
    surroundings: Floats


@dataclass(frozen=True, eq=False)
class Scene:
    """A room. A body's instance id is its index in `bodies` plus one."""

    bodies: tuple[Body, ...]
    lighting: Lighting
    start: Floats
    """A free spot for the robot: x, y and yaw."""

    def find(self, *labels: str) -> list[int]:
        """The indices of the bodies with any of these labels."""
        return [index for index, body in enumerate(self.bodies) if body.label in labels]

    def with_body(self, index: int, body: Body) -> Scene:
        return replace(self, bodies=(*self.bodies[:index], body, *self.bodies[index + 1 :]))

    def with_fridge_opened(self, angle: float) -> Scene:
        """The scene after the fridge's door has turned outwards by this many radians."""
        return replace(
            self, bodies=tuple(x.turned(angle) if isinstance(x, FridgeDoor) else x for x in self.bodies)
        )


def surface(bodies: Iterable[Body]) -> Mesh:
    """The bodies as one mesh in the room's frame."""
    return join(body.mesh.moved(body.pose) for body in bodies)
