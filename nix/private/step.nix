# A derivation whose builder is spvkiln itself, so that it needs no shell (see src/cli/compiler/nix/builder.rs).
{ system, programs, ... }:
{
  name,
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
  attributes ? { },
}:
derivation (
  attributes
  // {
    inherit name system;
    builder = "${programs}/bin/spvkiln";
    args = [ "nix-builder" ];
    plan = builtins.toJSON {
      inherit
        command
        parallel
        folder
        searched
        scripts
        ;
    };
    passAsFile = [ "plan" ];
  }
)
