# Source this after `make setup` for a shell in which `hier-seg` runs and `hier_seg.srv` imports:
#   . tools/env.sh
# It replaces the paths of any ROS installation, so that the wheels and that installation never mix.

_root=$(cd "$(dirname "${BASH_SOURCE:-$0}")/.." && pwd)
[ -f "$_root/tools/env.sh" ] || _root=$PWD  # A plain sh does not tell a sourced file its name.
_install=$_root/.venv/workspace/install

if [ -x "$_root/.venv/bin/python" ]; then
    export VIRTUAL_ENV="$_root/.venv"
    export PATH="$VIRTUAL_ENV/bin:$PATH"
    export AMENT_PREFIX_PATH="$_install:$VIRTUAL_ENV"
    export CMAKE_PREFIX_PATH="$AMENT_PREFIX_PATH"
    export LD_LIBRARY_PATH="$_install/lib"
    export PYTHONPATH="$_root:$_root/tools/equivalents:$_install/python"
    export RMW_IMPLEMENTATION=rmw_fastrtps_cpp
    # The wheels restart Python once to add their libraries to the path, unless this says that they have.
    unset _ROS_WHEELS_BOOTSTRAP_COMPLETE
else
    echo "There is no environment in $_root/.venv: run 'make setup' first." >&2
fi
unset _root _install
