# The C and C++ registry of one or more builds, as a package: headers, a static library and a pkg-config file.
{
  flags,
  pkgsFor,
  programs,
  step,
  store,
  types,
  ...
}:
{
  types = with types; {
    name = string;
    shaders = oneOrMore build;
    registryName = identifier;
    storage = orNull storage;
    require = oneOrMore file;
  };

  body =
    {
      name,
      shaders,
      registryName ? builtins.replaceStrings [ "-" "." ] [ "_" "_" ] name,
      storage ? null,
      require ? [ ],
    }:
    let
      pkgs = pkgsFor "for the C compiler that buildRegistry needs";
      inherit (pkgs) lib;
      required = lib.toList require;
      compressed = storage == "compressed";
    in
    pkgs.stdenv.mkDerivation {
      inherit name;
      meta.description = "A C and C++ registry of SPIR-V modules";
      src = step {
        name = "${name}-source";
        description = "The source of a registry of SPIR-V modules";
        command = [
          "${programs}/bin/spvkiln"
          "registry"
        ]
        ++ map (build: "${build}") (lib.toList shaders)
        ++ flags {
          "--output" = builtins.placeholder "out";
          # The C++ registry is the C one, with one more header.
          "--registry" = "cpp";
          "--name" = registryName;
          "--storage" = storage;
          "--require" = map (store "${name}-required" [ ] required) required;
        };
      };
      propagatedBuildInputs = lib.optional compressed pkgs.zstd;

      buildPhase = ''
        runHook preBuild
        $CC -O2 -fPIC -c *.c
        $AR rcs lib${registryName}.a *.o
        runHook postBuild
      '';

      installPhase = ''
        runHook preInstall
        install -D -m 644 -t $out/include *.h *.hpp
        install -D -m 644 -t $out/lib lib${registryName}.a
        mkdir $out/lib/pkgconfig
        cat >$out/lib/pkgconfig/${registryName}.pc <<END
        Name: ${registryName}
        Description: SPIR-V modules built by spvkiln
        Version: 0
        Cflags: -I$out/include
        Libs: -L$out/lib -l${registryName}${lib.optionalString compressed " -lzstd -pthread"}
        END
        runHook postInstall
      '';
    };
}
