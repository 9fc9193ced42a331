# The few parts of nixpkgs that spvkiln uses, under nixpkgs' names, so that tests need no network.
#
# Its derivations do run our shell phases, with the host's programs let into the sandbox. buildRustPackage
# compiles nothing: it copies the programs that host.nix, which a test writes, points at.
{
  system,
  overlays ? [ ],
}:
let
  host = import ./host.nix;

  lib = {
    getLib = package: package.lib or package;
    hasPrefix = prefix: text: builtins.substring 0 (builtins.stringLength prefix) text == prefix;
    makeLibraryPath = packages: builtins.concatStringsSep ":" (map (package: "${package}/lib") packages);
    optional = condition: value: if condition then [ value ] else [ ];
    optionalString = condition: text: if condition then text else "";
    toList = value: if builtins.isList value then value else [ value ];
    licenses.asl20.spdxId = "Apache-2.0";
    platforms = {
      linux = [ "x86_64-linux" ];
      darwin = [ "aarch64-darwin" ];
    };
  };

  platform = {
    inherit system;
    isLinux = builtins.match ".*-linux" system != null;
    canExecute = other: other.system == system;
  };

  mkDerivation =
    attributes:
    derivation (
      removeAttrs attributes [ "meta" ]
      // {
        inherit system;
        builder = "/usr/bin/bash";
        args = [ ./builder.sh ];
      }
    )
    // {
      meta = builtins.deepSeq (attributes.meta or { }) (attributes.meta or { });
    };

  runCommand =
    name: attributes: installPhase:
    mkDerivation (attributes // { inherit name installPhase; });

  empty = name: runCommand name { } "mkdir $out";

  base = {
    inherit lib runCommand;
    buildPackages = pkgs;
    callPackage =
      file: overrides:
      import file (builtins.intersectAttrs (builtins.functionArgs (import file)) pkgs // overrides);
    mkShell = attributes: runCommand "nix-shell" attributes "mkdir $out";
    stdenv = {
      inherit mkDerivation;
      cc = empty "cc";
      buildPlatform = platform;
      hostPlatform = platform;
    };

    rustPlatform.buildRustPackage =
      {
        pname,
        version,
        cargoLock,
        ...
      }@attributes:
      assert (builtins.fromTOML (builtins.readFile cargoLock.lockFile)) ? package;
      mkDerivation (
        removeAttrs attributes [ "cargoLock" ]
        // {
          name = "${pname}-${version}";
          installPhase = ''
            install -D -t $out/bin ${host.programs}/bin/*
            runHook postInstall
          '';
        }
      );

    vulkan-loader = runCommand "vulkan-loader" { } ''
      mkdir -p $out/lib
      ln -s ${host.lavapipe}/lib/libvulkan.so.1 $out/lib/
    '';
    mesa = runCommand "mesa" { } ''
      mkdir -p $out/share/vulkan/icd.d
      sed 's|\.\./\.\./\.\.|${host.lavapipe}|' ${host.lavapipe}/share/vulkan/icd.d/lvp_icd.json \
        >$out/share/vulkan/icd.d/lvp_icd.x86_64.json
    '';
  }
  // builtins.mapAttrs (name: _: empty name) {
    clippy = null;
    cmake = null;
    gitMinimal = null;
    installShellFiles = null;
    ninja = null;
    python3 = null;
    rustfmt = null;
    spirv-tools = null;
    vulkan-validation-layers = null;
    zstd = null;
  };

  pkgs = builtins.foldl' (previous: overlay: previous // overlay pkgs previous) base overlays;
in
pkgs
