# The flake's outputs, for users without flakes. `pkgs` defaults to the nixpkgs that flake.lock pins.
{
  system ? builtins.currentSystem,
  pkgs ? import (import ./nix/private/pinnedNixpkgs.nix) {
    inherit system;
    config = { };
    overlays = [ ];
  },
}:
let
  outputs = import ./nix/private/outputs.nix pkgs;
in
{
  lib.mkLib = import ./nix/mkLib.nix;
  overlays.default = import ./nix/overlay.nix;
  inherit (outputs) packages checks devShells;
  # What a plain `nix-build` builds.
  inherit (outputs.packages) spvkiln;
}
