"""Whether the nodes last: `python -m benchmarks.endurance soak|malformed|offline`."""

import copy
import ipaddress
import re
import subprocess
import sys
import tempfile
import time
from array import array
from collections import Counter
from pathlib import Path

import click
import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from benchmarks.ros_rig import ANSWERED, running
from benchmarks.table import ROS, Row, print_rows
from hier_seg.datasets.messages import stamp_of
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.ros.geometry import from_point, to_header, to_transform
from hier_seg.ros.graph import perception, replaying
from hier_seg.ros.player import Player, takes
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.status import Reports
from hier_seg.scene.shapes import untransform
from hier_seg.sim.views import kitchen_views

input_argument = click.argument("path", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
main = click.Group(help=__doc__, result_callback=lambda rows: print_rows(list(rows)))
_STRETCHES = 10
_WARM = "after the warm-up"


@main.command()
@input_argument
@click.option("--minutes", default=20.0, show_default=True)
def soak(path, minutes):
    """A looping 30 Hz replay with steady /find_object calls. The first fifth is the warm-up."""
    with running(replaying(perception(), path, loop=True, rate=30.0)) as rig:
        rig.wait_for_answers()
        lags, stretches, failed, count = [], [], Counter(), 0
        rig.node.create_subscription(
            Header, "remembered", lambda h: lags.append(time.time() - stamp_of(Image(header=h))), 10
        )
        for _ in range(_STRETCHES):
            lags.clear()
            calls = rig.keep_asking(60 * minutes / _STRETCHES)
            count += len(calls)
            failed.update(reply and reply.error_code for reply, _ in calls)
            memory = sum(process.memory_info().rss for process in rig.usage().values())
            stretches.append((np.median([trip for _, trip in calls]), np.median(lags), memory))
    trips, lags, memory = np.transpose(stretches[_STRETCHES // 5 :])
    failed = {code: times for code, times in failed.items() if code not in ANSWERED}
    for name, values in (("/find_object", 1e3 * trips), ("image stamp to memory", 1e3 * lags)):
        yield Row("soak", ROS, f"{name}, at the end", values[-2:].mean(), "ms", _WARM, values[:2].mean())
    yield Row("soak", ROS, f"failed calls {failed or ''}", sum(failed.values()), f"of {count}", at_most=0)
    yield Row("soak", ROS, "memory, at the end", memory[-1] / 1e9, "GB", _WARM, memory[0] / 1e9, 1.05)
    yield Row("soak", ROS, "memory of the three nodes, at most", memory.max() / 1e9, "GB", at_most=1.5)


def spoil(message, rng):
    """A copy of an Image or a CameraInfo with one thing wrong."""
    message = copy.copy(message)
    sizes = [0, 1, 15, 641, 60000, 2**32 - 1]
    faults = [("width", int(rng.choice(sizes))), ("height", int(rng.choice(sizes)))]
    if isinstance(message, Image):
        faults += [
            ("step", int(rng.choice([0, 1, 2**32 - 1]))),
            ("encoding", str(rng.choice(["", "jpeg", "64FC4", "bgra16", "\N{GRINNING FACE}" * 300]))),
            ("data", array("B", rng.bytes(rng.integers(0, 5000)))),
        ]
    else:
        faults += [
            ("k", np.full(9, rng.choice([0, -1, np.nan, np.inf]))),
            ("d", [np.nan] * int(rng.integers(1, 20))),
        ]
    setattr(message, *faults[rng.integers(len(faults))])
    return message


@main.command()
@click.option("--count", default=1000, show_default=True)
@click.option("--seed", default=0, show_default=True)
def malformed(count, seed):
    """Bad images, calibrations and transforms, two between each pair of good frames of a kitchen."""
    rng, (frame, truth) = np.random.default_rng(seed), kitchen_views()[0]
    take, fridge = next(takes([frame])), truth.mask(load_hierarchy(), "fridge")
    with running(perception().with_camera("replay")) as rig:
        player, reports = Player(rig.node), Reports(rig.node)
        outlets = [
            (rig.node.create_publisher(Image, "replay/color", 2), take.color),
            (rig.node.create_publisher(Image, "replay/depth", 2), take.depth),
            (rig.node.create_publisher(CameraInfo, "replay/camera_info", LATCHED), take.info),
        ]
        tf = rig.node.create_publisher(TFMessage, "/tf", 10)
        while not player.remembered(0.5):
            player.send(take, time.time())
        verdicts = Counter()
        for number in range(count):
            stamp = float(rng.choice([time.time(), 0, 1, 2**31 - 1], p=[0.85, 0.05, 0.05, 0.05]))
            if rng.random() < 0.1:
                link = to_transform(to_header("map", time.time()), "other", np.eye(4))
                link.transform.rotation.w = float(rng.choice([0, np.nan, 7]))
                tf.publish(TFMessage(transforms=[link]))
            else:
                culprit = rng.integers(len(outlets))
                for index, (outlet, good) in enumerate(outlets):
                    message = spoil(good, rng) if index == culprit else copy.copy(good)
                    message.header = to_header(take.camera_frame, stamp)
                    outlet.publish(message)
            time.sleep(0.02)
            if number % 2:
                player.send(take, time.time())
                time.sleep(0.04)
                verdicts[judge(rig.ask("fridge")[0], frame, fridge)] += 1
        alive = sum(child.poll() is None for child in rig.processes.children.values())
        rejected = {entry.key: entry.value for entry in reports.latest["/segmenter"].values}["rejected"]
    yield Row("malformed", ROS, f"alive after {count} malformed messages", alive, "nodes", at_least=3)
    yield Row("malformed", ROS, "taken up and rejected by the segmenter", int(rejected), "frames")
    for verdict, times in verdicts.most_common():
        yield Row("malformed", ROS, verdict, times, "answers", at_most=None if verdict == "right" else 0)


def judge(reply, frame, mask):
    if not (reply and reply.found):
        return f"error {reply.error_code}" if reply else "none"
    point = from_point(reply.pose.pose.position)
    if reply.pose.header.frame_id == "map":  # A sound pair with a wild stamp has no tf.
        point = untransform(frame.pose, point)
    u, v = np.rint(frame.intrinsics.project(point)).astype(int)
    return "right" if mask[v, u] and abs(frame.depth[v, u] - point[2]) < 0.02 else "off the fridge"


@main.command()
@input_argument
def offline(path):
    """Every address that a short soak connects or sends to, by strace. The models must be on disk."""
    with tempfile.NamedTemporaryFile("r") as log:
        trace = ["strace", "-f", "--seccomp-bpf", "-s0", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o"]
        run = [sys.executable, "-m", __spec__.name, "soak", path, "--minutes", "0.3"]
        subprocess.run([*trace, log.name, *run], check=True, stdout=subprocess.DEVNULL)
        text = log.read()
    calls = re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', text)
    outside = {address for address in set(calls) if not ipaddress.ip_address(address).is_loopback}
    yield Row("offline", ROS, "with an address", len(calls), "calls")
    yield Row("offline", ROS, "name look-ups", text.count("htons(53)"), "calls", at_most=0)
    yield Row("offline", ROS, f"not loopback {sorted(outside) or ''}", len(outside), "addresses", at_most=0)


if __name__ == "__main__":
    main()
