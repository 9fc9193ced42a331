# Adds the programs as `spvkiln`, and the library over them as `spvkilnLib`.
final: _prev: {
  spvkiln = final.callPackage ./package.nix { };
  spvkilnLib = import ./mkLib.nix {
    pkgs = final;
    inherit (final) spvkiln;
  };
}
