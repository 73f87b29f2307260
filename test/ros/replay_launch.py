"""The replay test under launch_testing: `launch_test test/ros/replay_launch.py`, or `colcon test`."""

import os
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

import launch_testing
from launch.actions import IncludeLaunchDescription
from launch_testing.actions import ReadyToTest

from hier_seg.ros.checking import LockStep
from hier_seg.ros.environment import installed, private_domain
from hier_seg.ros.running import background_node
from launch import LaunchDescription

sys.path.insert(0, str(Path(__file__).parent))
import replay_cases

DATA = Path(os.environ.get("HIER_SEG_DATA", Path(__file__).parents[3] / "shared" / "data"))
whole_run = ExitStack()


def generate_test_description():
    whole_run.enter_context(private_domain())
    os.environ["XDG_DATA_HOME"] = whole_run.enter_context(tempfile.TemporaryDirectory())
    launch_file = installed("share", "hier_seg", "launch", "perception.launch.py")
    return LaunchDescription([IncludeLaunchDescription(str(launch_file)), ReadyToTest()])


class TestReplay(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.replay = LockStep(cls.enterClassContext(background_node("replay_test")))

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_generated_kitchen(self):
        replay_cases.assert_replay(self.replay, replay_cases.generated_kitchen(), self.folder)

    @unittest.skipUnless(DATA.is_dir(), "no real frames; set HIER_SEG_DATA")
    def test_real_rooms(self):
        replay_cases.assert_replay(self.replay, replay_cases.real_rooms(DATA), self.folder)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_ends_cleanly(self, proc_info):
        whole_run.close()
        launch_testing.asserts.assertExitCodes(proc_info)
