"""What a task reports while it runs and when it ends."""

from dataclasses import dataclass
from enum import IntEnum

from hier_seg.arrays import Floats
from hier_seg.tasks.find import Answer
from hier_seg.tasks.robot import Arm, BasePose


class TaskError(IntEnum):
    OK = 0
    CANCELLED = 1
    TIMED_OUT = 2
    STALE_CAMERA = 3
    UNKNOWN_LABEL = 4
    NOT_FOUND = 5
    NO_TRANSFORM = 6
    NO_HANDLE = 7
    NO_GRASP = 8
    NO_PLACE = 9
    UNREACHABLE = 10
    MOTION_FAILED = 11
    BUSY_HANDS = 12
    NOTHING_HELD = 13


class _CodedError(Exception):
    def __init__(self, error: TaskError, message: str) -> None:
        super().__init__(message)
        self.error = error


class StepError(_CodedError):
    """A step failed. The tree may try again, or try something else."""


class AbortError(_CodedError):
    """It is not safe or not wanted to go on. The robot stops where it is."""


@dataclass(frozen=True)
class Feedback:
    step: str = ""
    steps: int = 0
    """How many places the robot has gone to in order to look."""
    message: str = ""


@dataclass(frozen=True, eq=False)
class Plan:
    """What the robot is about to do, for showing. Poses are in the fixed frame."""

    grasps: tuple[Floats, ...] = ()
    """Where a gripper takes hold, or lets go."""
    door_arc: tuple[Floats, ...] = ()
    stance: BasePose | None = None


@dataclass(frozen=True, eq=False)
class Result:
    error: TaskError
    message: str
    failed_step: str = ""
    answer: Answer | None = None
    """What was found, fetched, or placed on."""
    arm: Arm | None = None
    """The arm that holds the item, or that put it down."""

    @property
    def success(self) -> bool:
        return self.error is TaskError.OK
