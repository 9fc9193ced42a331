# The two programs, built from Cargo.lock, with the CMake package, completions and man pages.
{
  lib,
  stdenv,
  buildPackages,
  rustPlatform,
  cmake,
  gitMinimal,
  installShellFiles,
  ninja,
  python3,
  vulkan-loader,
}:
let
  inherit (builtins.fromTOML (builtins.readFile ../Cargo.toml)) package;

  # The files of the published crate, so that an edit to tests or docs rebuilds nothing.
  root = toString ../.;
  published = map (entry: root + entry) (package.include ++ [ "/Cargo.toml" ]);
  isWithin = outer: inner: lib.hasPrefix "${outer}/" "${inner}/";
in
rustPlatform.buildRustPackage {
  pname = package.name;
  inherit (package) version;

  src = builtins.path {
    name = "spvkiln-source";
    path = ../.;
    filter = path: _: builtins.any (entry: isWithin entry path || isWithin path entry) published;
  };
  cargoLock.lockFile = ../Cargo.lock;

  # The build script links a macro with plain rustc, which calls `cc`. A cross build has none otherwise.
  depsBuildBuild = [ buildPackages.stdenv.cc ];

  # The first four patch and build the shaderc and glslang that the crates bundle; nixpkgs' own would give other modules.
  nativeBuildInputs = [
    cmake
    ninja
    gitMinimal
    python3
    installShellFiles
  ];
  dontUseCmakeConfigure = true;
  dontUseNinjaBuild = true;
  dontUseNinjaCheck = true;
  dontUseNinjaInstall = true;
  # Releases after 26.05 would have zstd-sys look for the system's zstd.
  dontCargoUseSystemLibs = true;

  # With it, the programs' bytes do not depend on the builder's environment.
  preBuild = ''
    export RUSTC_WRAPPER=$PWD/scripts/rustc-wrapper
  '';

  # The tests drive Nix and Bazel themselves. The flake's checks build, verify and run the example instead.
  doCheck = false;

  postInstall = ''
    mkdir -p $out/share/cmake
    cp -r cmake $out/share/cmake/spvkiln
  ''
  + lib.optionalString (stdenv.buildPlatform.canExecute stdenv.hostPlatform) ''
    for shell in bash fish zsh; do
      $out/bin/spvkiln completions $shell >spvkiln.$shell
    done
    installShellCompletion spvkiln.{bash,fish,zsh}
    $out/bin/spvkiln man-pages man
    installManPage man/*
  '';

  # The runner opens the loader at run time. Before the fixup phase, this path would be dropped as unused.
  postFixup = lib.optionalString stdenv.hostPlatform.isLinux ''
    patchelf --add-rpath ${lib.getLib vulkan-loader}/lib $out/bin/spvkiln-test
  '';

  meta = {
    inherit (package) description;
    license = lib.licenses.asl20;
    mainProgram = "spvkiln";
    platforms = lib.platforms.linux ++ lib.platforms.darwin;
  };
}
