#!/bin/sh
# Install SWI-Prolog, unless it is on the PATH or in .venv.
set -eu
. scripts/apt.sh

if command -v swipl >/dev/null || [ -x .venv/bin/swipl ]; then
    exit 0
fi
echo "SWI-Prolog is missing."
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if can_use_apt; then
    apt_install swi-prolog-nox
elif command -v brew >/dev/null; then
    echo "Installing swi-prolog with Homebrew."
    brew install swi-prolog
elif [ -n "$conda" ]; then
    echo "Installing swi-prolog from conda-forge, in .swipl."
    "$conda" create -q -y -p "$PWD/.swipl" --override-channels -c conda-forge swi-prolog
    ln -sf "$PWD/.swipl/bin/swipl" .venv/bin/swipl
else
    echo "There is no apt, Homebrew or conda to install it with. See https://www.swi-prolog.org/Download.html" >&2
    exit 1
fi
