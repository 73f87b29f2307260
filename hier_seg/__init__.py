"""Hierarchical segmentation and labelling of RGB-D frames, and the tasks built on them."""

import pkgutil

# The generated hier_seg.msg, .srv and .action live in the install space, which a source tree would hide.
__path__ = pkgutil.extend_path(__path__, __name__)
