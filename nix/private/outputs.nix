# What the flake offers for one system.
pkgs:
let
  spvkiln = pkgs.callPackage ../package.nix { };
  kiln = import ../mkLib.nix { inherit pkgs spvkiln; };

  shaders = kiln.buildShaders {
    name = "kernels";
    src = ../../examples/kernels;
  };
  registry = kiln.buildRegistry {
    name = "kernels";
    inherit shaders;
  };
  tests = {
    inherit shaders;
    cases = ../../examples/kernels;
  };
  onLinux = attributes: if pkgs.stdenv.hostPlatform.isLinux then attributes else { };
in
{
  packages = {
    inherit spvkiln;
    default = spvkiln;
    example = shaders;
    example-registry = registry;
  }
  // onLinux { example-hardware-test = kiln.testShaders (tests // { device = "hardware"; }); };

  checks = {
    example-registry = registry;
    example-lock = kiln.verifyShaders {
      inherit shaders;
      lock = ../../examples/kernels.lock;
    };
  }
  // onLinux { example-test = kiln.testShaders tests; };

  apps = onLinux { example-hardware-test = kiln.testShadersApp tests; };

  devShells.default = pkgs.mkShell {
    inputsFrom = [ spvkiln ];
    packages = [
      pkgs.clippy
      pkgs.rustfmt
      pkgs.spirv-tools
    ];
    LD_LIBRARY_PATH = pkgs.lib.makeLibraryPath [ pkgs.vulkan-loader ];
  };
}
