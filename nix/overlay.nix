# Adds the programs as `spvkiln`, and the library over them as `spvkilnLib`.
final: _prev: {
  spvkiln = final.callPackage ./package.nix { };
  spvkilnLib = import ./mkLib.nix {
    pkgs = final;
    # The programs run on the machine that builds, whatever `final` builds for.
    spvkiln = final.buildPackages.spvkiln or (final.buildPackages.callPackage ./package.nix { });
  };
}
