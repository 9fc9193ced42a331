# Copies inputs to the store, and gives a function from each to its place there. Of a folder, it takes the files of
# this kind (see fileNames.nix).
name: kind: inputs:
let
  sources = import ./sources.nix inputs;
  isWanted = file: (import ./fileNames.nix).kindOf file.name == kind;
in
(sources.copy name (builtins.filter isWanted (builtins.concatMap sources.filesOf inputs))).place
