"""What `pip install .` gives."""

import shutil
import subprocess
import sys
import zipfile

from .reader import ROOT

BUILD = "from setuptools.build_meta import build_wheel; build_wheel('dist')"


def test_the_wheel_holds_every_module_and_data_file_and_no_cache(tmp_path):
    for file in filter(lambda path: path.is_file(), ROOT.iterdir()):
        shutil.copy(file, tmp_path)
    package = shutil.copytree(ROOT / "hier_seg", tmp_path / "hier_seg")
    files = [file for file in package.rglob("*") if file.is_file() and "__pycache__" not in file.parts]
    subprocess.run([sys.executable, "-c", BUILD], cwd=tmp_path, check=True)
    with zipfile.ZipFile(*(tmp_path / "dist").glob("*.whl")) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("hier_seg/")}
    assert packed == {file.relative_to(tmp_path).as_posix() for file in files}
