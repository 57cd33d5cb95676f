#!/bin/sh
# Builds the manual into site/. The pages keep the repository's layout, so that one link works in both.
set -eu
cd "$(dirname "$0")/.."
rm -rf build/manual
mkdir -p build/manual
cp -R README.md CHANGELOG.md LICENSE docs build/manual/
rm build/manual/docs/build-site.sh
zensical build --clean --strict
