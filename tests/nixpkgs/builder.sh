#!/usr/bin/env bash
# Runs a stand-in derivation's phases in the order of nixpkgs' standard environment.
set -eo pipefail
export PATH=/usr/bin CC=gcc AR=ar

runHook() { eval "${!1:-}"; }
installManPage() { install -D -m 644 -t "${out:?}/share/man/man1" "$@"; }
installShellCompletion() { install -D -m 644 -t "${out:?}/share/completions" "$@"; }

if [ -n "${src:-}" ]; then
  cp -r --no-preserve=mode "$src" source
  cd source
fi
runHook buildPhase
runHook installPhase
runHook postFixup
