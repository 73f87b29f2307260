"""The search as the robot carries it out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import heading
from hier_seg.scene.snapshot import Remembered
from hier_seg.tasks.exploration import Exploration
from hier_seg.tasks.find import Answer, Query, ranked
from hier_seg.tasks.leads import LEEWAY, Lead, lead_to, leads
from hier_seg.tasks.mission import Action, Mission
from hier_seg.tasks.outcome import StepError, TaskError
from hier_seg.tasks.stances import viewing_stances

GAZE = (2.5, 0.8)  # How far off and how high to look: a head-high camera then sees floor and worktops.
SURE, SURE_TO_OPEN = 0.75, 0.9  # With less confidence, the search first sees whether it finds better.
LAST_LOOKS = 5
OTHER_SIDES = 4
RULED_OUT = 0.3  # A thing that failed is known again by its place, should it get a new id.


class _Sighting(NamedTuple):
    answer: Answer
    thing: Remembered
    quality: float


class Search:
    """Looks for a target until it is seen from close by. Run again, it goes on to the next one."""

    def __init__(
        self, mission: Mission, query: Query, containers: Sequence[str] = (), max_steps: int | None = None
    ) -> None:
        """Finding one of the `containers` ends the search too."""
        self._mission, self._query, self._max_steps = mission, query, max_steps
        self._wanted = (query.label, *containers)
        self._ruled_out: list[Remembered] = []
        self._exploration: Exploration | None = None
        self._unreachable = ""

    def run(self) -> Action[None]:
        """Leave the answer in the mission. A substitute counts only once there is nowhere left to look."""
        mission = self._mission
        exploration = self._exploration = self._exploration or Exploration(mission.options.site, mission.here)
        view = mission.view if mission.view and not self._ruled_out else (yield from mission.observe())
        exploration.record(view.frame)
        while (answer := self._confirmed(exploration)) is None and self._may_move():
            if not (yield from self._look_further(exploration)):
                break
        mission.answer = answer or (yield from self._fallback(exploration))
        if mission.answer is None:
            reason = f" ({self._unreachable})" if self._unreachable else ""
            raise StepError(
                TaskError.NOT_FOUND, f"found no {self._query.label} from anywhere in reach{reason}"
            )
        self._ruled_out.append(mission.thing)

    def improve(self) -> Action[None]:
        """Spend steps that are left on other sides of what was found, and keep the best view of it.

        The find gives way to another that more of these views bear out, as a door's edge does to its handle.
        """
        mission, exploration = self._mission, self._exploration
        assert exploration
        assert mission.answer
        best = mission.thing
        sightings = {best.id: [_Sighting(mission.answer, best, self._quality(best))]}
        self._note(sightings, but=best.id)
        tried: list[Floats] = []
        for _ in range(OTHER_SIDES):
            if not self._may_move():
                return
            # The first choice is the broad side: edge-on, a chair's back or a handle is a sliver.
            lead, across = lead_to(best, 1.0), best.box.pose[:3, 1]
            side = lead.point + across * np.sign(across @ (best.viewer - lead.point))
            stances = viewing_stances(mission.space(lead.point), lead.point, lead.distance, side, tried)
            if not (yield from self._move(mission.go(stances))):
                return
            tried.append(mission.here)
            yield from self._look(exploration, lead.point)
            self._note(sightings)
            most = max(sightings.values(), key=len)
            if len(most) > len(sightings[best.id]):
                best, tried = most[-1].thing, []
            mission.answer = max(sightings[best.id], key=lambda sighting: sighting.quality).answer

    def _note(self, sightings: dict[int, list[_Sighting]], but: int | None = None) -> None:
        """Add what the last look showed of the kind that was found."""
        assert self._mission.answer
        for answer in ranked(self._mission.snapshot, replace(self._query, max_age=0.0)):
            thing = answer.object
            if answer.found and thing and thing.id != but and answer.match <= self._mission.answer.match:
                sightings.setdefault(thing.id, []).append(_Sighting(answer, thing, self._quality(thing)))

    def _quality(self, thing: Remembered) -> float:
        """How good the last view of a thing was: how sure, how large, and how free of look-alikes."""
        alike = sum(
            other.seen.coverage for other in self._mission.snapshot.in_view if other.label == thing.label
        )
        seen = thing.seen
        return float(
            seen.region.confidence**4
            * np.sqrt(seen.coverage)
            * (seen.coverage / max(alike, seen.coverage)) ** 2
        )

    def _may_move(self) -> bool:
        return self._max_steps is None or self._mission.feedback.steps < self._max_steps

    def _answers(self, query: Query) -> list[Answer]:
        answers = ranked(self._mission.snapshot, query)
        return [answer for answer in answers if answer.found and answer.object and self._open(answer.object)]

    def _open(self, thing: Remembered) -> bool:
        def same(other: Remembered) -> bool:
            near = other.box.distance(thing.box.center) < RULED_OUT
            return thing.id == other.id or bool(near and thing.label == other.label)

        return not any(map(same, self._ruled_out))

    def _confirmed(self, exploration: Exploration) -> Answer | None:
        """An answer that the last look showed, from close by."""
        self._mission.answer = next(iter(self._answers(Query(self._query.label))), None)
        for label in self._wanted:
            needed = SURE if label == self._query.label else SURE_TO_OPEN
            for answer in self._answers(Query(label, max_age=0.0)):
                if (
                    answer.confidence >= needed
                    and answer.object
                    and exploration.shows(lead_to(answer.object, 1.0))
                ):
                    return answer
        return None

    def _fallback(self, exploration: Exploration) -> Action[Answer | None]:
        """The best in memory that another look bears out. It may have moved, or be behind a door."""
        for _ in range(LAST_LOOKS):
            exact = ranked(self._mission.snapshot, Query(self._query.label))
            substitute = self._query.allow_substitute and all(a.object and a.object.misses for a in exact)
            queries = (*map(Query, self._wanted), replace(self._query, allow_substitute=substitute))
            query, answer = next(((q, a) for q in queries for a in self._answers(q)), (None, None))
            if not query or not answer or not answer.object or not self._may_move():
                return answer
            yield from self._follow(exploration, lead_to(answer.object, 1.0), from_a_new_side=False)
            if again := self._answers(replace(query, max_age=0.0)):
                return again[0]
            self._ruled_out.append(answer.object)
        return None

    def _look_further(self, exploration: Exploration) -> Action[bool]:
        """Follow a strong lead, else look around, else follow a weak one, else move on."""
        mission, here = self._mission, self._mission.here
        hints = [
            lead
            for label in self._wanted
            for lead in leads(mission.snapshot, label)
            if self._open(lead.source)
        ]
        lead, direction = exploration.best_lead(hints, here), exploration.next_direction(here)
        if lead and (direction is None or lead.likelihood > 0.3):
            yield from self._follow(exploration, lead)
        elif direction is not None:
            mission.say("looking around")
            point = np.array([here[0], here[1], GAZE[1]]) + GAZE[0] * heading(direction)
            yield from self._look(exploration, point)
            exploration.skip_direction(here, direction)
        elif route := exploration.next_route(here, hints):
            mission.say(f"going to viewpoint {route[-1].name}")
            for viewpoint in route:
                x, y, _ = mission.here
                yaw = np.arctan2(viewpoint.y - y, viewpoint.x - x) if viewpoint.yaw is None else viewpoint.yaw
                arrived = yield from self._move(mission.drive(np.array([viewpoint.x, viewpoint.y, yaw])))
            if not arrived:
                exploration.unreachable(route[-1])
        else:
            return False
        return True

    def _follow(self, exploration: Exploration, lead: Lead, from_a_new_side: bool = True) -> Action[None]:
        mission = self._mission
        mission.say(f"taking a closer look at the {lead.source.label}")
        tried = exploration.sides_seen(lead) if from_a_new_side else []
        exploration.tried(lead)
        if tried or abs(np.linalg.norm(lead.point[:2] - mission.here[:2]) - lead.distance) > 0.7 * LEEWAY:
            stances = viewing_stances(
                mission.space(lead.point), lead.point, lead.distance, lead.source.viewer, tried
            )
            if not (yield from self._move(mission.go(stances))):
                return
        yield from self._look(exploration, lead.point)

    def _move(self, action: Action[object]) -> Action[bool]:
        mission = self._mission
        try:
            yield from action
        except StepError as error:
            self._unreachable = str(error)
            return False
        mission.feedback = replace(mission.feedback, steps=mission.feedback.steps + 1)
        return True

    def _look(self, exploration: Exploration, point: Floats) -> Action[None]:
        exploration.record((yield from self._mission.look(point)).frame)
