{
  description = "A hermetic shader toolchain: templates to reproducible SPIR-V, registries and tests";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      systems = [
        "x86_64-linux"
        "aarch64-linux"
        "x86_64-darwin"
        "aarch64-darwin"
      ];
      eachSystem =
        attribute:
        builtins.listToAttrs (
          map (system: {
            name = system;
            value = (import ./nix/private/outputs.nix nixpkgs.legacyPackages.${system}).${attribute};
          }) systems
        );
    in
    {
      # These three never touch nixpkgs, so using them does not fetch it.
      lib.mkLib = import ./nix/mkLib.nix;
      overlays.default = final: prev: import ./nix/overlay.nix final prev;
      templates.default = {
        path = ./examples/nix;
        description = "Shaders, a C registry and tests, built with spvkiln";
      };

      packages = eachSystem "packages";
      checks = eachSystem "checks";
      apps = eachSystem "apps";
      devShells = eachSystem "devShells";
    };
}
