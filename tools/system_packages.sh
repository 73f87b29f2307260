#!/bin/sh
# Install the Debian or Ubuntu packages that are missing, or name them where that is not possible.
# Each argument is PACKAGE:SIGN, where SIGN is a program, a shared library, ensurepip or Python.h.
set -eu

PATH=$PATH:/sbin:/usr/sbin
missing=
for need in "$@"; do
    case ${need#*:} in
        *.so.*) ldconfig -p | grep -qF "${need#*:}" ;;
        ensurepip) "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null ;;
        Python.h) [ -f "$("${PYTHON:-python3}" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ;;
        *) command -v "${need#*:}" >/dev/null ;;
    esac || missing="$missing ${need%:*}"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
else
    echo "Missing:$missing. On Debian or Ubuntu, run: sudo apt-get install$missing" >&2
    exit 1
fi
