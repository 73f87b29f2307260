"""Planning from what the camera happens to show, without commanding anything."""

from collections.abc import Sequence
from dataclasses import replace

from hier_seg.scene.objects import Observation
from hier_seg.scene.shapes import Box
from hier_seg.tasks.find import Answer, Match, Query, ranked
from hier_seg.tasks.fridge import plan_opening, read_front
from hier_seg.tasks.mission import Action, Mission
from hier_seg.tasks.outcome import StepError, TaskError
from hier_seg.tasks.picking import plan_grasps
from hier_seg.tasks.placing import plan_placements

MAX_FRAMES = 100


def rehearse(
    mission: Mission,
    query: Query,
    grasp: bool = False,
    containers: Sequence[str] = (),
    load: Box | None = None,
) -> Action[None]:
    """Watch until a frame allows a plan: to `grasp` the target, open a container, or set `load` down."""
    failure = StepError(TaskError.NOT_FOUND, f"no {' or '.join([query.label, *containers])} came into view")
    for _ in range(MAX_FRAMES):
        # The camera may move on at any time, so only a substitute waits for candidates to be scored.
        observation = yield from mission.observe(scored=False)
        answer = _best_in_view(mission, query, containers)
        if answer and answer.match is Match.SUBSTITUTE and mission.pending(observation):
            observation = yield from mission.observe()
            answer = _best_in_view(mission, query, containers)
        if answer:
            mission.answer = answer
            try:
                _plan(mission, observation, grasp, containers, load)
                return
            except StepError as error:
                failure = error
        mission.say(str(failure))
        yield
    raise failure


def _best_in_view(mission: Mission, query: Query, containers: Sequence[str]) -> Answer | None:
    queries = (Query(query.label), *map(Query, containers), query)
    answers = (answer for each in queries for answer in ranked(mission.snapshot, replace(each, max_age=0.0)))
    return next((answer for answer in answers if answer.found), None)


def _plan(
    mission: Mission, observation: Observation, grasp: bool, containers: Sequence[str], load: Box | None
) -> None:
    thing = mission.thing
    if mission.found_one_of(containers):
        front = read_front(mission, observation, thing)
        if front is None or front.door is None:
            raise StepError(
                TaskError.NO_HANDLE, f"this view does not show the {thing.label}'s handle and hinge"
            )
        if next(plan_opening(mission, front.door), None) is None:
            raise StepError(TaskError.UNREACHABLE, "there is no room to stand and open the door")
    elif grasp:
        plan_grasps(mission, observation, thing)
    elif load and not plan_placements(mission, observation, thing, load):
        raise StepError(TaskError.NO_PLACE, f"saw no free, level spot on the {thing.label}")
