#!/bin/sh
# Install spaCy's English model in .venv, unless it is there.
set -eu
python=.venv/bin/python
model=en_core_web_sm

if $python -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$model'))"; then
    exit 0
fi
echo "Installing spaCy's English model."
if $python -m spacy download $model --quiet >/dev/null 2>&1; then
    exit 0
fi
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -z "$conda" ]; then
    echo "It could not be downloaded. To see why, run: $python -m spacy download $model" >&2
    exit 1
fi
echo "spaCy could not download it, so it comes from conda-forge."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$conda" create -q -y -p "$scratch/model" --no-deps --override-channels -c conda-forge spacy-model-$model >/dev/null
packages=$($python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
find "$scratch/model" -type d -name "$model*" -prune -exec cp -R {} "$packages" \;
$python -c "import spacy; spacy.load('$model')"
