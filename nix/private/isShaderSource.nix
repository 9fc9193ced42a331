# Whether a file's name is that of a shader, a header or a variant file. Case files are not.
file:
let
  shaders = "glsl|spvasm|hlsl|slang|cl|comp|vert|frag|geom|tesc|tese|task|mesh|rgen|rint|rahit|rchit|rmiss|rcall";
  headers = "h|glslh|glsli|hlsli|inc|inl";

  letters = text: builtins.genList (index: builtins.substring index 1 text) 26;
  lower = builtins.replaceStrings (letters "ABCDEFGHIJKLMNOPQRSTUVWXYZ") (letters "abcdefghijklmnopqrstuvwxyz");
  endsWith = pattern: builtins.match ".*[.]${pattern}" (lower file) != null;
in
endsWith "(${shaders}|${headers})([.]tera)?" || (endsWith "ya?ml" && !endsWith "test[.]ya?ml")
