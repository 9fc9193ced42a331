# Copies inputs to the store, and gives a function from each to its place there. Of a folder, it takes the files of
# these kinds (see fileNames.nix).
name: kinds: inputs:
let
  sources = import ./sources.nix { } inputs;
  isWanted = file: builtins.elem ((import ./fileNames.nix).kindOf file.name) kinds;
in
(sources.copy name (builtins.filter isWanted (builtins.concatMap sources.filesOf inputs))).place
