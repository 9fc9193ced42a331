{
  description = "Shaders, a C registry and tests, built with spvkiln";

  inputs = {
    # Looked up in your flake registry (`nix registry add spvkiln URL`), unless you write the URL here.
    spvkiln.url = "flake:spvkiln";
    nixpkgs.follows = "spvkiln/nixpkgs";
  };

  outputs =
    {
      self,
      nixpkgs,
      spvkiln,
    }:
    let
      system = "x86_64-linux";
      kiln = spvkiln.lib.mkLib { pkgs = nixpkgs.legacyPackages.${system}; };

      shaders = kiln.buildShaders {
        name = "shaders";
        src = ./shaders;
      };
      tests = {
        inherit shaders;
        cases = ./shaders;
      };
    in
    {
      packages.${system} = {
        default = shaders;
        registry = kiln.buildRegistry {
          name = "shaders";
          inherit shaders;
        };
      };

      # `nix flake check` runs every variant on lavapipe, and `nix run .#test` on this machine's GPU.
      checks.${system}.test = kiln.testShaders tests;
      apps.${system}.test = kiln.testShadersApp tests;
    };
}
