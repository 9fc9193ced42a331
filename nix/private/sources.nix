# Lists the local files and folders among `inputs`, and copies a choice of their files to the store.
#
# Inputs from one tree share one copy, so that files keep their names and `#include "../x"` its meaning.
# What a derivation makes is used where it is: looking inside would need a build during evaluation.
{
  # Whether a copy starts at the root of the repository, and not at the nearest folder that holds its inputs.
  fromRepository ? false,
}:
inputs:
let
  inherit (builtins)
    all
    any
    attrValues
    concatMap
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

  # For each tree, the nearest folder that holds all of its inputs.
  roots = builtins.mapAttrs (
    _: declared:
    let
      first = head declared;
      widen = folder: if all (isWithin folder) declared then folder else widen (dirOf folder);
      nearest = widen (if isFolder first then first else dirOf first);
      repositories = filter (folder: builtins.pathExists (/. + "${folder}/.git")) (withFolders nearest);
    in
    if !fromRepository then
      nearest
    else if treeOf nearest != null then
      treeOf nearest
    else
      head (repositories ++ [ nearest ])
  ) (builtins.groupBy keyOf paths);
  keyOf = path: toString (treeOf path);

  # Empty, or starting with a slash.
  underRoot =
    path:
    let
      root = roots.${keyOf path};
    in
    builtins.substring (if root == "/" then 0 else builtins.stringLength root) 4096 path;

  withFolders = path: if path == "/" then [ ] else [ path ] ++ withFolders (dirOf path);
in
{
  inherit isUsedInPlace localPath underRoot;

  # The files of one input, as listFolder.nix gives them, and whether each `isNamed` itself.
  filesOf =
    input:
    let
      path = localPath input;
    in
    if isUsedInPlace input then
      [ ]
    else if isFolder path then
      map (file: file // { isNamed = false; }) (import ./listFolder.nix path)
    else
      [
        {
          inherit path;
          name = baseNameOf path;
          link = null;
          isNamed = true;
        }
      ];

  # Copies the named files, and `files` of those in folders, so that no other edit causes a rebuild.
  copy =
    name: files:
    let
      wanted = paths ++ map (file: if file.link == null then file.path else file.link) files;
      taken = builtins.groupBy (path: path) (concatMap withFolders wanted);
      copies = builtins.mapAttrs (
        _: root:
        builtins.path {
          inherit name;
          path = /. + root;
          # Under "/", Nix starts each path with two slashes.
          filter = spelling: _: taken ? ${toString (/. + spelling)};
        }
      ) roots;
      copyOf = input: copies.${keyOf (localPath input)};
    in
    {
      inherit copyOf;
      # From an input to its place in the store.
      place = input: if isUsedInPlace input then "${input}" else copyOf input + underRoot (localPath input);
    };
}
