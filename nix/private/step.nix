# A derivation whose builder is spvkiln itself, so that it needs no shell (see src/cli/compiler/nix/builder.rs).
{ system, programs, ... }:
{
  name,
  # What `meta` says of it.
  description,
  # A program and its arguments, run once the output folder exists.
  command ? [ ],
  # Whether the program takes `-j`.
  parallel ? false,
  # Where the program runs.
  folder ? null,
  # Folders in which no link may lead outside the sandbox.
  searched ? [ ],
  # Executable files to write: their text by their path in the output.
  scripts ? { },
  # Whether a verdict against the shaders goes into the output, and fails nothing.
  keepsFailure ? false,
  # Such a step. This one fails if that has kept a failure, and copies its files if not.
  gate ? null,
  attributes ? { },
  passthru ? { },
}:
let
  # As in nixpkgs, `meta` and `passthru` reach no builder, and `overrideAttrs` takes a set or one or two arguments.
  make =
    given:
    derivation (removeAttrs given [ "meta" "passthru" ])
    // given.passthru
    // {
      inherit (given) meta passthru;
      overrideAttrs =
        changes:
        let
          once = if builtins.isFunction changes then changes given else changes;
          final = given // (if builtins.isFunction once then changes final given else once);
        in
        make final;
    };
in
make (
  attributes
  // {
    inherit name system passthru;
    meta = { inherit description; };
    builder = "${programs}/bin/spvkiln";
    args = [ "nix-builder" ];
    plan = builtins.toJSON {
      inherit
        command
        parallel
        folder
        searched
        scripts
        keepsFailure
        gate
        ;
    };
    passAsFile = [ "plan" ];
  }
)
