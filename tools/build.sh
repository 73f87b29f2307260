#!/bin/bash
# Generate the interfaces with colcon, against the ROS wheels in .venv.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/env.sh
workspace=$VIRTUAL_ENV/workspace
share=$workspace/install/share/hier_seg

# The message wheels export include folders of the machine that built them.
python_include=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
numpy_include=$(python -c 'import numpy; print(numpy.get_include())')
{ grep -rlZ --include='*.cmake' /opt/python/cp "$VIRTUAL_ENV/share" || true; } | xargs -0r sed -i -E \
    -e "s#/opt/python/cp[^;\"]*/numpy/_?core/include#$numpy_include#g" \
    -e "s#/opt/python/cp[^;\"]*/include/python[0-9.]+#$python_include#g"

# CMake refuses include folders inside the source tree, as .venv's are, so build from a copy.
rm -rf "$workspace/src"
mkdir -p "$workspace/src"
cp -a CMakeLists.txt package.xml setup.cfg action config hier_seg launch msg srv tools "$workspace/src"

rm -rf "$share/config" "$share/launch"
echo "Generating the ROS interfaces. The first time takes about a minute."
colcon --log-base "$workspace/log" build --paths "$workspace/src" tools/interfaces/* --merge-install \
    --build-base "$workspace/build" --install-base "$workspace/install" \
    --cmake-args -Wno-dev --no-warn-unused-cli -DBUILD_TESTING=OFF -DPYTHON_INSTALL_DIR=python \
    "-DPython3_EXECUTABLE=$VIRTUAL_ENV/bin/python3" >"$workspace/build.log" 2>&1 ||
    { tail -n 40 "$workspace/build.log" >&2; exit 1; }

# Keep only what was generated, so that an edit to the source tree takes effect without a build.
find "$workspace/install/python/hier_seg" -mindepth 1 -maxdepth 1 \
    ! -name msg ! -name srv ! -name action ! -name '*.so' -exec rm -r {} +
rm -r "$share/config"
ln -s "$PWD/config" "$share"
ln -sf "$PWD"/launch/*.py "$share/launch"  # `ros2 launch` does not look inside a linked folder.
