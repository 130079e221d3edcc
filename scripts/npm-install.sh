#!/usr/bin/env bash
# scripts/npm-install.sh FOLDER: npm ci, unless the lock file is the one last installed.
set -euo pipefail

cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock" && exit
npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund
cp "$1/package-lock.json" "$1/node_modules/.installed-lock"
