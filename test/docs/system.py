"""The nodes that the docs' examples talk to: one `hier-seg up`, with no robot to move."""

import subprocess
from contextlib import contextmanager
from importlib import import_module

from rclpy.parameter_client import AsyncParameterClient

from hier_seg.ros.client import Client, NoAnswerError
from hier_seg.ros.environment import private_domain
from hier_seg.ros.requests import Action, Call, Goal
from hier_seg.ros.running import background_node

from ..waiting import LONG, until


class System:
    def __init__(self, node):
        self._node, self._client = node, Client(node)

    def has_seen_a_frame(self):
        try:
            reply = self._client.find("wall")
        except NoAnswerError:
            return False
        return reply.error_code != reply.NOT_READY

    def parameters(self, name):
        client = AsyncParameterClient(self._node, name)
        assert client.wait_for_services(LONG)
        until((listing := client.list_parameters()).done)
        return set(listing.result().result.names)

    def call(self, name, kind, fields):
        service = _interface(kind)
        request = service.Request(**fields, check_fields=True)
        return _reply(Call(self._node.create_client(service, name), request, LONG))

    def send_goal(self, name, kind, fields):
        action = _interface(kind)
        return _reply(Goal(Action(self._node, action, name), action.Goal(**fields, check_fields=True)))


@contextmanager
def running(arguments, folder):
    with private_domain(), background_node("reader") as node:
        system = System(node)
        command = ["hier-seg", "up", *arguments, "--taught", "taught.json"]
        with subprocess.Popen(command, cwd=folder) as up:
            try:
                until(lambda: up.poll() is not None or system.has_seen_a_frame(), 0.1)
                assert up.returncode is None
                yield system
            finally:
                up.terminate()


def _interface(kind):
    package, folder, name = kind.split("/")
    return getattr(import_module(f"{package}.{folder}"), name)


def _reply(request):
    until(request.poll)
    assert request.reply, request.failure
    return request.reply
