"""The `Senses` of a robot whose camera and perception run in this process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import Observation


@dataclass(frozen=True)
class LocalSenses:
    """Takes and labels one frame each time that a task looks."""

    memory: Memory
    perceive: Callable[[Sequence[str]], Observation]
    """Given the labels to attend to, observes a new frame that has a stamp and a pose."""

    def silence(self) -> float:
        return 0.0

    def observe(self, since: float, attention: Sequence[str]) -> Observation:
        observation = self.perceive(attention)
        self.memory.update(observation)
        return observation
