{
  description = "A stand-in for nixpkgs, for spvkiln's tests";

  outputs =
    { self }:
    {
      legacyPackages = builtins.mapAttrs (system: _: import ./. { inherit system; }) {
        x86_64-linux = null;
        aarch64-linux = null;
        x86_64-darwin = null;
        aarch64-darwin = null;
      };
    };
}
