#!/bin/sh
# Build a wheel, install it in a fresh environment, and use it away from the checkout.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# From a copy, since setuptools would pack what an earlier build left in the checkout.
mkdir "$scratch/source"
cp -R pyreason prolog rules setup.cfg pyproject.toml README.md LICENSE "$scratch/source"
.venv/bin/pip wheel -q --no-deps -w "$scratch" "$scratch/source"
rm -r "$scratch/source"
sh scripts/install-package.sh "$scratch/environment" --no-compile "$scratch"/*.whl

# .venv may hold the only swipl.
PATH="$scratch/environment/bin:$PATH:$PWD/.venv/bin"
export PYREASON_CACHE="$scratch/cache"
cd "$scratch"

prints() {
    expected=$1
    shift
    "$@" >printed
    grep -qF -- "$expected" printed || { echo "The wheel's \`$*\` did not print $expected:" >&2; cat printed >&2; exit 1; }
}

prints "$scratch/environment" python -c 'import pyreason; print(pyreason.__file__)'
prints "every module imports" python -c '
import importlib, pkgutil, pyreason
for module in pkgutil.walk_packages(pyreason.__path__, "pyreason."):
    importlib.import_module(module.name)
print("every module imports")'
prints "conceptnet.pl" pyreason ask "has_property(novel, X)"
prints "match" pyreason ask "x_want(~'Alex thanks Jesse', X)"
prints "length([a, b], 2)" pyreason ask "is_a(robin, bird), length([a, b], N)"
prints "<html" pyreason ask "is_a(robin, X)" --format html
prints "is_a" pyreason kb export --kb starter --format prolog -o -
pyreason ask "has_property(novel, X)" -o proof.json
pyreason verify proof.json >/dev/null
echo "The wheel works."
