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
      pkgs = nixpkgs.legacyPackages.${system};
      kiln = spvkiln.lib.mkLib { inherit pkgs; };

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
        spvkiln = kiln.programs;
        registry = kiln.buildRegistry {
          name = "shaders";
          inherit shaders;
        };
      };

      # `nix flake check` checks every variant, and runs it on lavapipe.
      checks.${system} = {
        check = kiln.checkShaders tests;
        test = kiln.testShaders tests;
      };

      # `nix develop` gives a shell for writing shaders.
      devShells.${system}.default = pkgs.mkShell {
        packages = [
          kiln.programs
          pkgs.spirv-tools
        ];
      };

      # `nix run .#test` runs every variant on this machine's GPU.
      apps.${system}.test = kiln.testShadersApp tests;
    };
}
