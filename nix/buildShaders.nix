# `spvkiln build`, as derivations that compile the templates and one that links them. Its output is the built folder.
{
  flags,
  partsOf,
  programs,
  step,
  store,
  types,
  ...
}:
{
  types = with types; {
    name = string;
    src = oneOrMore file;
    includes = listOf file;
    headers = listOf file;
    preludes = listOf file;
    names = oneOf [ "file" "path" ];
    env = setOf text;
    defines = setOf text;
    forceIncludes = listOf file;
    denyWarnings = boolean;
    optimization = orNull (oneOf [ "none" "fast" "performance" "size" ]);
    profile = orNull file;
    profileBases = listOf file;
    profileName = orNull string;
    leaveOutMisfits = boolean;
    compilers = setOf file // {
      key = oneOf [ "glslc" "dxc" "slangc" "clspv" "spirv-val" "spirv-opt" ];
    };
    compilerArgs = setOf (listOf string) // {
      key = oneOf [ "glslc" "dxc" "slangc" "clspv" ];
    };
    registry = orNull (oneOrMore (oneOf [ "c" "cpp" "rust" "pytorch" "executorch" ]));
    registryName = orNull identifier;
    registryTemplates = listOf file;
    storage = orNull storage;
    dataFiles = orNull count;
    require = oneOrMore file;
    maxParts = natural;
  };

  plain = with types; {
    strictIncludes = boolean;
    language = orNull (oneOf [ "glsl" "hlsl" "slang" "cl" "spvasm" ]);
    std = orNull text;
    debug = boolean;
    debugInfo = orNull (oneOf [ "none" "names" "source" "full" ]);
    targetEnv = orNull (oneOf [ "vulkan1.0" "vulkan1.1" "vulkan1.1spv1.4" "vulkan1.2" "vulkan1.3" "vulkan1.4" ]);
    autoUseMediump = boolean;
    replaceU16vecn = boolean;
    compileTimeout = orNull count;
  };

  body =
    {
      plainFlags,
      name,
      src,
      includes ? [ ],
      headers ? [ ],
      preludes ? [ ],
      names ? "file",
      env ? { },
      defines ? { },
      forceIncludes ? [ ],
      denyWarnings ? false,
      optimization ? null,
      profile ? null,
      profileBases ? [ ],
      profileName ? null,
      leaveOutMisfits ? false,
      compilers ? { },
      compilerArgs ? { },
      registry ? null,
      registryName ? null,
      registryTemplates ? [ ],
      storage ? null,
      dataFiles ? null,
      require ? [ ],
      maxParts ? 16,
    }:
    let
      toList = value: if builtins.isList value then value else [ value ];
      srcs = if src == [ ] then throw "spvkiln: buildShaders: `src` is empty" else toList src;
      required = toList require;
      isBaseline = builtins.isString profile && builtins.match "[^/]*" profile != null;
      profileFiles = if profile == null || isBaseline then [ ] else [ profile ] ++ profileBases;

      sources = import ./private/sources.nix { fromRepository = true; } (srcs ++ includes ++ headers ++ forceIncludes);
      filesOf = builtins.concatMap sources.filesOf;
      dependencies = import ./private/dependencies.nix {
        inherit names;
        sourceFiles = filesOf srcs;
        headerFiles = filesOf (headers ++ includes);
        forcedFiles = filesOf forceIncludes;
      };
      isSource = file: builtins.match "shader|header|yaml" ((import ./private/fileNames.nix).kindOf file.name) != null;
      copied = sources.copy "${name}-sources" (
        if maxParts > 0 then dependencies.used else builtins.filter isSource (filesOf (srcs ++ headers ++ includes))
      );
      sourcesAt =
        place:
        map place srcs
        ++ flags {
          "--include" = map place includes;
          "--header" = map place headers;
          "--force-include" = map place forceIncludes;
        };

      placeSetting = store "${name}-settings" [ ] (preludes ++ profileFiles);
      pairs = show: set: map (key: "${key}=${show set.${key}}") (builtins.attrNames set);
      settings = flags plainFlags ++ flags {
        "--prelude" = map placeSetting preludes;
        "--names" = if names == "file" then null else names;
        "--env" = pairs toString env;
        "--define" = pairs toString defines;
        "--optimize" = optimization;
        "--profile" =
          if profileFiles == [ ] && profileName != null then
            throw "spvkiln: buildShaders: profileName chooses among the profiles of a file; give a baseline as `profile`"
          else if profileFiles == [ ] && profileBases != [ ] then
            throw "spvkiln: buildShaders: profileBases needs a `profile` that is a file"
          else if profile == null && leaveOutMisfits == true then
            throw "spvkiln: buildShaders: leaveOutMisfits needs a `profile` to fit"
          else if profileFiles == [ ] then
            profile
          else
            [ (placeSetting profile + (if profileName == null then "" else "#${profileName}")) ]
            ++ map placeSetting profileBases;
        "--leave-out-misfits" = leaveOutMisfits;
        "--compiler" = pairs (program: "${program}") compilers;
        "--compiler-arg" = builtins.concatMap (kind: map (word: "${kind}=${word}") compilerArgs.${kind}) (
          builtins.attrNames compilerArgs
        );
      };

      partsFor = batch: partsOf {
        inherit
          name
          sources
          srcs
          includes
          headers
          forceIncludes
          settings
          maxParts
          batch
          ;
      } (if maxParts > 0 then dependencies.templates else [ ]);
      parts = partsFor null;

      placeForLink = store "${name}-link" [ ] (registryTemplates ++ required);
      first = builtins.head srcs;
      isBesideFirst = input: !sources.isUsedInPlace input && copied.copyOf input == folder;
      fromRoot =
        input:
        let
          path = sources.underRoot (sources.localPath input);
        in
        if builtins.match "/[^-@].*" path == null then ".${path}" else builtins.substring 1 (-1) path;
      folder = if sources.isUsedInPlace first then null else copied.copyOf first;
    in
    step {
      inherit name;
      description = "SPIR-V modules, with their manifest";
      parallel = true;
      searched = map copied.place srcs;
      command = [
        "${programs}/bin/spvkiln"
        "build"
      ]
      ++ sourcesAt copied.place
      ++ settings
      ++ flags {
        "--output" = builtins.placeholder "out";
        "--no-cache" = true;
        "--part" = parts;
        "--deny-warnings" = denyWarnings;
        "--registry" = registry;
        "--name" = registryName;
        "--registry-template" = map placeForLink registryTemplates;
        "--storage" = storage;
        "--data-files" = dataFiles;
        "--require" = map placeForLink required;
      };
      passthru = {
        inherit parts;
        # For checkShaders. It runs in `folder`, so that its reports hold paths from the repository's root.
        _sources = {
          inherit folder;
          batchesFor = partsFor;
          searched = map copied.place srcs;
          arguments = sourcesAt (input: if isBesideFirst input then fromRoot input else copied.place input) ++ settings;
        };
      };
    };
}
