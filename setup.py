"""`pip install .` gives the ROS-free library and `hier-seg`. colcon uses CMakeLists.txt instead."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import setup

manifest = ElementTree.parse(Path(__file__).with_name("package.xml"))
setup(**{field: manifest.findtext(field) for field in ("name", "version", "description", "license")})
