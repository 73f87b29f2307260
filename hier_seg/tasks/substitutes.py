"""What may stand in for what: the types of a parent that the hierarchy marks as interchangeable."""

from hier_seg.hierarchy import Hierarchy


def families(hierarchy: Hierarchy, target: str) -> tuple[str, ...]:
    """The parents of `target` whose other members can replace it."""
    return tuple(parent for parent in hierarchy[target].type_of if hierarchy[parent].interchangeable)


def reason(target: str, label: str, family: str) -> str:
    """Why an object labelled `label` is offered for `target`."""
    if label == family:
        return f"found no {target}; this is some {family} of unknown kind"
    return f"found no {target}; {label} can stand in for it, as both are types of {family}"
