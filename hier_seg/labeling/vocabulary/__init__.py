"""The open vocabulary: labels with no training data, scored from text on crops of candidate objects."""

from hier_seg.labeling.vocabulary.stage import Vocabulary

__all__ = ["Vocabulary"]
