"""A behaviour tree that fetches a drink, or the nearest thing to it, and puts it on a table.

    ros2 launch hier_seg fetch_drink.launch.py
    python3 examples/drink_tree.py coke --move

Without --move it only looks for the drink and its fridge, as a dry run.
"""

import argparse
import signal
import sys
import threading

import py_trees
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.decorators import Timeout

from hier_seg.ros.behaviours import Fetch, Find, Place, Search
from hier_seg.ros.running import background_node


def serve(drink: str) -> py_trees.behaviour.Behaviour:
    return Sequence(
        "Serve", True, [Fetch(drink, allow_substitute=True), Place("table", allow_substitute=True)]
    )


def look(drink: str) -> py_trees.behaviour.Behaviour:
    seen = Timeout("Soon", Find(drink, allow_substitute=True), duration=10.0)
    return Selector("Look", True, [seen, Search("fridge", dry_run=True, timeout=5.0)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("drink")
    parser.add_argument("--move", action="store_true", help="really command the robot")
    parser.add_argument("--namespace", default="", help="that of the task node")
    arguments = parser.parse_args()
    root = (serve if arguments.move else look)(arguments.drink)
    tree = py_trees.trees.BehaviourTree(root)
    interrupted = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    with background_node("drink_tree", arguments.namespace) as node:
        tree.setup(node=node)
        try:
            while root.status not in (Status.SUCCESS, Status.FAILURE) and not interrupted.wait(0.1):
                tree.tick()
            print(py_trees.display.unicode_tree(root, show_status=True))
            return 0 if root.status is Status.SUCCESS else 1
        finally:
            tree.shutdown()  # After Ctrl-C, this cancels the running goal.


if __name__ == "__main__":
    sys.exit(main())
