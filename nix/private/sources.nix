# Copies local files and folders to the store, and gives a function from each input to its place there.
#
# Inputs from one tree share one copy, so that files keep their names and `#include "../x"` its meaning.
# From a folder it takes only the files whose name `wanted` accepts, so that no other edit causes a rebuild.
# What a derivation makes is used where it is: looking inside would need a build during evaluation.
name: wanted: inputs:
let
  inherit (builtins)
    all
    any
    attrNames
    attrValues
    filter
    head
    match
    ;

  isUsedInPlace =
    input:
    let
      text = "${input}";
      isBuilt = any (origin: origin ? outputs) (attrValues (builtins.getContext text));
      # Such as what builtins.toFile gives. A flake's own tree is always called "source".
      isStoredAlone = dirOf text == builtins.storeDir && match ".*-source" text == null;
      # With `--store`, a store path can be read only through the string that brought it.
      isInOtherStore =
        builtins.hasContext text && !builtins.pathExists (builtins.unsafeDiscardStringContext text);
    in
    !builtins.isPath input && (isBuilt || isStoredAlone || isInOtherStore);

  localPath =
    input:
    let
      text = builtins.unsafeDiscardStringContext (toString input);
    in
    if builtins.substring 0 1 text != "/" then
      throw ''spvkiln: "${text}" is a string; write a path, such as ./${text}''
    else if !builtins.pathExists (/. + text) then
      throw "spvkiln: ${text} does not exist (a flake sees only the files that git tracks)"
    else
      toString (/. + text);
  paths = map localPath (filter (input: !isUsedInPlace input) inputs);

  isWithin =
    outer: inner: outer == "/" || builtins.substring 0 (builtins.stringLength outer + 1) "${inner}/" == "${outer}/";

  # The store path that `path` is part of; null outside the store.
  treeOf =
    path:
    let
      found = match "(.*${builtins.storeDir}/[^/]+)(/.*)?" path;
    in
    if found == null then null else head found;

  # A store path's own type cannot be read from its parent.
  isFolder =
    path: path == treeOf path || (builtins.readDir (/. + dirOf path)).${baseNameOf path} == "directory";

  # Whether to take something that lies in a declared folder. A link may lead to a folder of shaders.
  isTaken =
    path: type:
    let
      file = baseNameOf path;
      entries = builtins.readDir (/. + path);
    in
    if match "[.#~].*" file != null then
      false
    else if type == "directory" then
      any (entry: isTaken "${path}/${entry}" entries.${entry}) (attrNames entries)
    else if type == "symlink" then
      wanted file || (match "[^.]*" file != null && match "result(-.*)?|bazel-.*" file == null)
    else
      wanted file;

  place =
    path:
    let
      declared = filter (other: treeOf other == treeOf path) paths;
      widen = folder: if all (isWithin folder) declared then folder else widen (dirOf folder);
      root = widen (if isFolder path then path else dirOf path);
      copy = builtins.path {
        inherit name;
        path = /. + root;
        filter =
          spelling: type:
          let
            # Under "/", Nix starts each path with two slashes.
            entry = toString (/. + spelling);
          in
          any (isWithin entry) declared || (any (folder: isWithin folder entry) declared && isTaken entry type);
      };
    in
    copy + builtins.substring (if root == "/" then 0 else builtins.stringLength root) 4096 path;
in
input: if isUsedInPlace input then "${input}" else place (localPath input)
