"""The py_trees behaviours that the tasks' trees are built from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from hier_seg.tasks.mission import Action, Mission
from hier_seg.tasks.outcome import StepError


class Step(Behaviour):
    """Runs an action under a name. Interrupting it stops the motion that it is waiting for."""

    def __init__(self, name: str, mission: Mission, start: Callable[[], Action[Any]]) -> None:
        super().__init__(name)
        self._mission, self._start = mission, start
        self._action: Action[Any] | None = None

    def initialise(self) -> None:
        self._mission.feedback = replace(self._mission.feedback, step=self.name, message="")
        self._mission.failures.pop(self.name, None)
        self._action = self._start()

    def update(self) -> Status:
        assert self._action
        try:
            next(self._action)
        except StopIteration:
            return Status.SUCCESS
        except StepError as error:
            self.feedback_message = str(error)
            self._mission.say(str(error))
            self._mission.failures[self.name] = error
            return Status.FAILURE
        return Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        if self._action:
            self._action.close()


class Condition(Behaviour):
    def __init__(self, name: str, holds: Callable[[], bool]) -> None:
        super().__init__(name)
        self._holds = holds

    def update(self) -> Status:
        return Status.SUCCESS if self._holds() else Status.FAILURE


def in_order(name: str, *children: Behaviour) -> Behaviour:
    return Sequence(name, memory=True, children=list(children))


def either(name: str, holds: Callable[[], bool], then: Behaviour, otherwise: Behaviour) -> Behaviour:
    """Run one of two behaviours. The condition is read once, so running `then` may change it."""
    held = Condition(f"{then.name}?", holds)
    did_not = Condition("otherwise?", lambda: held.status is Status.FAILURE)
    branches = [in_order("yes", held, then), in_order("no", did_not, otherwise)]
    return Selector(name, memory=True, children=branches)
