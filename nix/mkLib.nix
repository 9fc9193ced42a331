# The library for one system. Whatever is not handed over ready is built from `pkgs`.
{
  pkgs ? null,
  system ?
    if pkgs == null then
      throw "spvkiln: mkLib needs `system` or `pkgs`"
    else
      pkgs.stdenv.buildPlatform.system,
  # A package or a folder that holds bin/spvkiln and bin/spvkiln-test.
  spvkiln ? null,
  # A folder made by scripts/lavapipe.
  lavapipe ? null,
}:
let
  pkgsFor = need: if pkgs == null then throw "spvkiln: ${need}, pass `pkgs` to mkLib" else pkgs;

  # Shaders are the same for every host, so the tools are those of the machine that builds.
  tool =
    name: ready: recipe:
    if ready == null then
      (pkgsFor "without `${name}`").buildPackages.callPackage recipe { }
    else if builtins.isPath ready || (builtins.isString ready && !builtins.hasContext ready) then
      builtins.path {
        inherit name;
        path = ready;
      }
    else
      ready;

  scope = {
    inherit system pkgsFor;
    programs = tool "spvkiln" spvkiln ./package.nix;
    lavapipe = tool "lavapipe" lavapipe ./private/lavapipe.nix;
    hasLavapipe = lavapipe != null || (pkgs != null && pkgs.stdenv.buildPlatform.isLinux);
    # A ready runner finds no glibc in the sandbox, so a ready lavapipe folder brings one.
    borrowsGlibc = spvkiln != null && lavapipe != null;

    flags = import ./private/flags.nix;
    gathered = import ./private/gathered.nix scope;
    partsOf = import ./private/parts.nix scope;
    store = import ./private/store.nix;
    types = import ./private/types.nix;
    step = import ./private/step.nix scope;
    testArguments = import ./private/testArguments.nix scope;
  };
in
builtins.mapAttrs (name: file: import ./private/checked.nix name (import file scope)) {
  buildShaders = ./buildShaders.nix;
  buildRegistry = ./buildRegistry.nix;
  checkShaders = ./checkShaders.nix;
  testShaders = ./testShaders.nix;
  testShadersApp = ./testShadersApp.nix;
  verifyShaders = ./verifyShaders.nix;
}
// {
  inherit (scope) programs;
}
