#!/bin/sh
# Usage: install-package.sh ENVIRONMENT PIP-ARGUMENT...
# Create a virtual environment, and install pyreason in it.
set -eu
. scripts/apt.sh
python=${PYTHON:-python3}
environment=$1
shift

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "pyreason needs Python 3.11 or later. Name one with: make PYTHON=/path/to/python3" >&2
    exit 1
fi
if [ ! -x "$environment"/bin/pip ]; then
    if ! "$python" -c 'import ensurepip' 2>/dev/null && can_use_apt; then
        apt_install python3-venv
    fi
    echo "Creating $environment."
    "$python" -m venv "$environment"
fi

# On Linux, torch's usual build brings gigabytes of CUDA libraries.
if [ "$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1 && ! "$environment"/bin/pip show -q torch 2>/dev/null; then
    echo "No GPU was found: installing torch's CPU build."
    "$environment"/bin/pip install -q 'torch==2.13.0+cpu' 2>/dev/null || {
        "$environment"/bin/pip install -q uv
        "$environment"/bin/uv pip install -q --python "$environment"/bin/python --torch-backend cpu torch
    } || echo "That build could not be fetched, so the usual one is installed."
fi
echo "Installing pyreason and its dependencies."
"$environment"/bin/pip install -q "$@"
