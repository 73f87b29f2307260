"""The three tasks, each as a behaviour tree that is ready to tick. See docs/tasks.md."""

from collections.abc import Callable
from functools import partial

import numpy as np
from py_trees.behaviour import Behaviour
from py_trees.decorators import FailureIsSuccess, Retry

from hier_seg.errors import UnknownLabelError
from hier_seg.scene.shapes import Box
from hier_seg.tasks.behaviours import Condition, Step, either, in_order
from hier_seg.tasks.dry_run import rehearse
from hier_seg.tasks.find import Query, attention
from hier_seg.tasks.fridge import DoorKeeper
from hier_seg.tasks.mission import Action, Mission, Options
from hier_seg.tasks.outcome import AbortError, StepError, TaskError
from hier_seg.tasks.picking import pick_in_the_open
from hier_seg.tasks.placing import place
from hier_seg.tasks.robot import Arm, BasePose, Robot, Senses
from hier_seg.tasks.search import Search
from hier_seg.tasks.shelves import Shelves
from hier_seg.tasks.task import Task

__all__ = ["Options", "fetch_object", "place_object", "search_object"]

CANDIDATES = 3  # Objects or containers that are tried before a task gives up.
ATTEMPTS = 3  # At one grasp.


def search_object(
    robot: Robot,
    senses: Senses,
    label: str,
    options: Options | None = None,
    allow_substitute: bool = False,
    max_steps: int | None = None,
) -> Task:
    """Move and look until the object is seen from close by.

    With `max_steps`, the robot goes to at most that many places, and uses spare ones for a better view.
    """

    def tree(mission: Mission, query: Query) -> Behaviour:
        if mission.options.dry_run:
            return Step("plan", mission, partial(rehearse, mission, query))
        search = Search(mission, query, max_steps=max_steps)
        steps = [
            Step("get ready", mission, partial(_get_ready, mission)),
            Step("search", mission, search.run),
        ]
        if max_steps is not None:
            steps.append(Step("get a better view", mission, search.improve))
        return in_order("search_object", *steps)

    return _task(Mission(robot, senses, options or Options()), Query(label, allow_substitute), tree, "")


def fetch_object(
    robot: Robot,
    senses: Senses,
    label: str,
    options: Options | None = None,
    allow_substitute: bool = True,
    deliver_to: BasePose | None = None,
) -> Task:
    """Find an item, in its fridge if need be, and bring it to `deliver_to` or back to the start."""

    def tree(mission: Mission, query: Query) -> Behaviour:
        containers = senses.memory.hierarchy.inherited(query.label, "found_in")
        if mission.options.dry_run:
            return Step("plan", mission, partial(rehearse, mission, query, grasp=True, containers=containers))
        destination = deliver_to

        def get_ready() -> Action[None]:
            nonlocal destination
            yield from _get_ready(mission)
            if any(map(robot.load, Arm)):
                raise StepError(TaskError.BUSY_HANDS, "the robot still holds something: place it first")
            destination = destination or robot.base_pose()

        def deliver() -> Action[None]:
            yield from mission.back_away()
            yield from mission.drive(np.array(destination))

        return in_order(
            "fetch_object",
            Step("get ready", mission, get_ready),
            Retry("try each candidate", _find_and_take(mission, query, containers), CANDIDATES),
            _retried(Step("deliver", mission, deliver)),
        )

    return _task(
        Mission(robot, senses, options or Options()), Query(label, allow_substitute), tree, "fetched the"
    )


def place_object(
    robot: Robot,
    senses: Senses,
    label: str,
    options: Options | None = None,
    allow_substitute: bool = True,
    arm: Arm | None = None,
    load: Box | None = None,
) -> Task:
    """Put what an arm holds on an object. Give `arm` and `load` for an item that was handed to the robot."""
    arm = arm or next(filter(robot.load, Arm), Arm.RIGHT)
    load = load or robot.load(arm)

    def tree(mission: Mission, query: Query) -> Behaviour:
        if load is None:
            raise AbortError(TaskError.NOTHING_HELD, "the robot holds nothing: fetch something first")
        if mission.options.dry_run:
            return Step("plan", mission, partial(rehearse, mission, query, load=load))
        search = Search(mission, query)

        def get_ready() -> Action[None]:
            robot.set_load(arm, load)
            yield from _get_ready(mission)
            if robot.load(arm) is None:
                raise StepError(TaskError.NOTHING_HELD, f"the {arm.value} gripper is empty")

        attempt = in_order(
            "find and place",
            Condition("still holding it?", lambda: robot.load(arm) is not None),
            Step("search", mission, search.run),
            Step("put down", mission, partial(place, mission, arm, load)),
        )
        return in_order(
            "place_object",
            Step("get ready", mission, get_ready),
            Retry("try each candidate", attempt, CANDIDATES),
        )

    return _task(
        Mission(robot, senses, options or Options()), Query(label, allow_substitute), tree, "put it on the"
    )


def _find_and_take(mission: Mission, query: Query, containers: tuple[str, ...]) -> Behaviour:
    take = either(
        "take",
        partial(mission.found_one_of, containers),
        _from_a_container(mission, query),
        _retried(Step("grasp item", mission, partial(pick_in_the_open, mission, query))),
    )
    return in_order("find and take", Step("search", mission, Search(mission, query, containers).run), take)


def _from_a_container(mission: Mission, query: Query) -> Behaviour:
    keeper = DoorKeeper(mission)
    shelves = Shelves(mission, keeper, query)
    take_handle = in_order(
        "take the handle",
        Step("measure handle", mission, keeper.measure),
        Step("grasp handle", mission, keeper.grasp),
    )
    reach_in = in_order(
        "reach in",
        Step("open door", mission, keeper.open),
        Step("look inside", mission, shelves.look),
        _retried(Step("grasp item", mission, shelves.pick)),
    )
    return in_order(
        "from a container",
        _retried(take_handle, 2),
        FailureIsSuccess("whatever happens", reach_in),
        Step("close door", mission, keeper.close),
        Condition("holding the item?", lambda: mission.arm is not None),
    )


def _retried(child: Behaviour, attempts: int = ATTEMPTS) -> Behaviour:
    return Retry(f"up to {attempts} times", child, attempts)


def _get_ready(mission: Mission) -> Action[None]:
    """Wait for the camera, feel what the grippers hold, and fold the arms for driving."""
    robot = mission.robot
    yield from mission.observe()
    for arm in Arm:
        yield from mission.grip(arm, 0.0)
        if not mission.holds_something(arm):
            robot.set_load(arm, None)  # Someone may have taken what was fetched.
        elif robot.load(arm) is None:
            message = f"the {arm.value} gripper holds something unknown, perhaps a door: free it first"
            raise StepError(TaskError.BUSY_HANDS, message)
    robot.set_obstacles({})
    for arm in Arm:
        yield from mission.tuck(arm)


def _task(mission: Mission, query: Query, tree: Callable[[Mission, Query], Behaviour], verb: str) -> Task:
    """A task whose first tick reports it if the request makes no sense."""
    hierarchy = mission.senses.memory.hierarchy

    def summary() -> str:
        assert mission.answer
        if mission.options.dry_run:
            return f"dry run, nothing moved: {mission.answer.message}"
        return f"{verb} {mission.thing.label} ({mission.answer.message})" if verb else mission.answer.message

    try:
        target = hierarchy.resolve(query.label)
        mission.attention = attention(hierarchy, target)
        root = tree(mission, Query(target, query.allow_substitute))
    except UnknownLabelError as error:
        root = Step("check request", mission, partial(_refuse, TaskError.UNKNOWN_LABEL, str(error)))
    except AbortError as error:
        root = Step("check request", mission, partial(_refuse, error.error, str(error)))
    return Task(mission, root, summary)


def _refuse(error: TaskError, message: str) -> Action[None]:
    yield from ()
    raise StepError(error, message)
