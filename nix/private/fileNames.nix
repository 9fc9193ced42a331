# What a file's name says about it, as in src/build/source/kind.rs.
let
  inherit (builtins) filter head isString match split;

  shaders = "glsl|spvasm|hlsl|slang|cl|comp|vert|frag|geom|tesc|tese|task|mesh|rgen|rint|rahit|rchit|rmiss|rcall";
  headers = "h|glslh|glsli|hlsli|inc|inl";

  letters = text: builtins.genList (index: builtins.substring index 1 text) 26;
  lower = builtins.replaceStrings (letters "ABCDEFGHIJKLMNOPQRSTUVWXYZ") (letters "abcdefghijklmnopqrstuvwxyz");
  pieces = name: filter isString (split "[.]" name);
in
rec {
  kindOf =
    name:
    let
      lowered = lower name;
      endsWith = pattern: match ".*[.]${pattern}" lowered != null;
    in
    if endsWith "(${shaders})([.]tera)?" then
      "shader"
    else if endsWith "(${headers})([.]tera)?" then
      "header"
    else if endsWith "test[.]ya?ml" then
      "cases"
    else if endsWith "ya?ml" then
      "yaml"
    else if endsWith "spv" then
      "module"
    else
      "other";

  # The name that a file is included by.
  withoutTera =
    name:
    let
      found = match "(.*)[.]tera" name;
    in
    if found == null then name else head found;

  stem = name: head (pieces name);

  # Every key under which a variant file may have this file's entry.
  keysOf =
    name:
    [
      (stem name)
      (withoutTera name)
    ]
    ++ map (extension: "${stem name}_${lower extension}") (builtins.tail (pieces name));
}
