# `spvkiln build` as a derivation. Its output is the built folder.
{
  flags,
  programs,
  sources,
  step,
  ...
}:
{
  name,
  src,
  includes ? [ ],
  headers ? [ ],
  preludes ? [ ],
  strictIncludes ? false,
  env ? { },
  defines ? { },
  forceIncludes ? [ ],
  denyWarnings ? false,
  optimization ? null,
  debug ? false,
  targetEnv ? null,
  autoUseMediump ? false,
  replaceU16vecn ? false,
  compileTimeout ? null,
  profile ? null,
  profileName ? null,
  leaveOutMisfits ? false,
  compilers ? { },
  registry ? null,
  registryName ? null,
  registryTemplates ? [ ],
  storage ? null,
  dataFiles ? null,
  require ? [ ],
}:
let
  toList = value: if builtins.isList value then value else [ value ];
  srcs = toList src;
  required = toList require;
  isBaseline = builtins.isString profile && builtins.match "[^/]*" profile != null;
  profileFiles = if profile == null || isBaseline then [ ] else [ profile ];

  place = sources "${name}-sources" (import ./private/isShaderSource.nix) (
    srcs
    ++ includes
    ++ headers
    ++ forceIncludes
    ++ preludes
    ++ profileFiles
    ++ registryTemplates
    ++ required
  );

  pairs = show: set: map (key: "${key}=${show set.${key}}") (builtins.attrNames set);
  # A template gets text, and any text for `false` would be true there.
  textIn =
    argument: value:
    if builtins.isString value || builtins.isInt value then
      toString value
    else
      throw "spvkiln: a value in `${argument}` is a string or an integer, not a ${builtins.typeOf value}";
in
step {
  inherit name;
  parallel = true;
  searched = map place srcs;
  command = [
    "${programs}/bin/spvkiln"
    "build"
  ]
  ++ map place srcs
  ++ flags {
    "--output" = builtins.placeholder "out";
    "--no-cache" = true;
    "--include" = map place includes;
    "--header" = map place headers;
    "--prelude" = map place preludes;
    "--strict-includes" = strictIncludes;
    "--env" = pairs (textIn "env") env;
    "--define" = pairs (textIn "defines") defines;
    "--force-include" = map place forceIncludes;
    "--deny-warnings" = denyWarnings;
    "--optimize" = optimization;
    "--debug" = debug;
    "--target-env" = targetEnv;
    "--auto-use-mediump" = autoUseMediump;
    "--replace-u16vecn" = replaceU16vecn;
    "--compile-timeout" = compileTimeout;
    "--profile" =
      if profileFiles == [ ] && profileName != null then
        throw "spvkiln: profileName chooses among the profiles of a file; give a baseline as `profile`"
      else if profileFiles == [ ] then
        profile
      else
        place profile + (if profileName == null then "" else "#${profileName}");
    "--leave-out-misfits" = leaveOutMisfits;
    "--compiler" = pairs (program: "${program}") compilers;
    "--registry" = registry;
    "--name" = registryName;
    "--registry-template" = map place registryTemplates;
    "--storage" = storage;
    "--data-files" = dataFiles;
    "--require" = map place required;
  };
}
