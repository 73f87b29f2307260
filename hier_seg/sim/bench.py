"""Episodes with the real perception, and their summary."""

from collections.abc import Sequence
from statistics import fmean

from hier_seg.frame import Frame
from hier_seg.perception import Perception
from hier_seg.scene.objects import Observation
from hier_seg.sim.episode import EARLY_STEPS, Episode, Report
from hier_seg.sim.trials import set_up


def run_episode(task: str, seed: int, perception: Perception, flat: bool = False) -> tuple[Episode, Report]:
    def perceive(frame: Frame, attention: Sequence[str]) -> Observation:
        return perception.perceive(frame, attention=attention, crop_budget=None, flat=flat)

    perception.reset()
    episode = Episode(set_up(task, seed), perception.hierarchy, perceive, flat)
    return episode, episode.run()


def summarize(reports: Sequence[Report]) -> dict[str, float]:
    summary = {
        "episodes": len(reports),
        "success": fmean(report.verdict.success for report in reports),
        "wrong_object": fmean(report.verdict.wrong_object for report in reports),
    }
    early = [report.early_overlap for report in reports if report.early_overlap is not None]
    return summary | ({f"overlap_after_{EARLY_STEPS}_steps": fmean(early)} if early else {})
