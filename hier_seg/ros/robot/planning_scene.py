"""The obstacles and loads that the tasks know of, as changes to MoveIt's planning scene."""

from collections.abc import Mapping

import numpy as np
from moveit_msgs.msg import AttachedCollisionObject, CollisionObject, PlanningScene, PlanningSceneComponents
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from hier_seg.ros.geometry import to_pose
from hier_seg.ros.robot.settings import ArmSettings
from hier_seg.scene.shapes import Box

_OURS = "hier_seg_"
"""Starts the id of every object of ours. Those of others are left alone."""
NEEDED = PlanningSceneComponents(
    components=PlanningSceneComponents.WORLD_OBJECT_NAMES
    | PlanningSceneComponents.ROBOT_STATE_ATTACHED_OBJECTS
)


def scene_change(
    present: PlanningScene, header: Header, obstacles: Mapping[str, Box], loads: list[tuple[ArmSettings, Box]]
) -> PlanningScene:
    """What turns our part of the `present` scene into these obstacles and loads."""
    change = PlanningScene(is_diff=True)
    change.robot_state.is_diff = True
    attached = [
        AttachedCollisionObject(
            link_name=arm.tool_link,
            object=_box(f"load_{arm.group}", Header(frame_id=arm.tool_link), load),
            touch_links=list(arm.touch_links),
        )
        for arm, load in loads
    ]
    placed = [_box(name, header, box) for name, box in obstacles.items()]
    wanted = {thing.id for thing in placed} | {held.object.id for held in attached}
    dropped = [held for held in present.robot_state.attached_collision_objects if _stale(held.object, wanted)]
    change.robot_state.attached_collision_objects = attached + [
        AttachedCollisionObject(link_name=held.link_name, object=_removal(held.object)) for held in dropped
    ]
    # MoveIt puts a detached object back into the world, so it has to be removed from there too.
    in_world = [*present.world.collision_objects, *(held.object for held in dropped)]
    change.world.collision_objects = placed + [_removal(thing) for thing in in_world if _stale(thing, wanted)]
    return change


def _stale(thing: CollisionObject, wanted: set[str]) -> bool:
    return bool(thing.id.startswith(_OURS)) and thing.id not in wanted


def _removal(thing: CollisionObject) -> CollisionObject:
    return CollisionObject(id=thing.id, operation=CollisionObject.REMOVE)


def _box(name: str, header: Header, box: Box) -> CollisionObject:
    return CollisionObject(
        header=header,
        id=_OURS + name,
        pose=to_pose(box.pose),
        primitives=[SolidPrimitive(type=SolidPrimitive.BOX, dimensions=list(map(float, box.size)))],
        primitive_poses=[to_pose(np.eye(4))],
        operation=CollisionObject.ADD,
    )
