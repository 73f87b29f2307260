"""A room and a frame, beside Open3D's bare ray cast on one core: `python benchmarks/simulator.py`."""

import time
from statistics import median

import numpy as np

from hier_seg.sim.floor import Floor
from hier_seg.sim.kinect import KINECT
from hier_seg.sim.render import Renderer, ray_caster
from hier_seg.sim.rooms import kitchen
from hier_seg.sim.views import view_of
from hier_seg.sim.world import surface


def timed(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return result, 1e3 * (time.process_time() - start)


def measure(seed):
    rng = np.random.default_rng(seed)
    scene, build = timed(kitchen, seed)
    renderer, caster, floor = Renderer(scene), ray_caster(surface(scene.bodies)), Floor(scene.bodies)
    pose = view_of(scene.bodies[scene.find("counter")[0]], floor, rng, (1.5, 3.0))
    matrix = np.array([[KINECT.fx, 0, KINECT.cx], [0, KINECT.fy, KINECT.cy], [0, 0, 1]])
    rays = caster.create_rays_pinhole(matrix, np.linalg.inv(pose), KINECT.width, KINECT.height)
    frame = min(timed(renderer.render, pose, rng)[1] for _ in range(3))
    bare = min(timed(caster.cast_rays, rays, nthreads=1)[1] for _ in range(3))
    return build, frame, bare


if __name__ == "__main__":
    build, frame, bare = map(median, zip(*map(measure, range(1000, 1005)), strict=True))
    print(f"build a kitchen: {build:.0f} ms")
    print(f"render 640x480 with truth: {frame:.0f} ms, {frame / bare:.1f}x the bare ray cast")
