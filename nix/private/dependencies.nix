# Works out, from their text, which files each template may be made from, and which files no shader uses.
#
# It may name a file too many, or even one too few: the build that links the parts sees every shader and header.
{
  # Lists of files, as sources.nix gives them.
  sourceFiles,
  headerFiles,
  forcedFiles,
  # As for buildShaders.
  names,
}:
let
  inherit (builtins)
    any
    concatMap
    filter
    groupBy
    ;
  fileNames = import ./fileNames.nix;
  scan = import ./scan.nix;

  # What a key may be once its folders are gone, whether they end in `/` or, in a name by path, in `_`.
  withoutFolders =
    key:
    let
      rest = builtins.match "[^_]*_(.+)" key;
    in
    [ (baseNameOf key) ] ++ (if names == "path" && rest != null then withoutFolders (builtins.head rest) else [ ]);

  describe =
    isSource: file:
    file
    // rec {
      inherit isSource;
      key = file.path;
      kind = fileNames.kindOf file.name;
      text = scan.read file.path;
      stored = builtins.toFile "source" text;
      storedBare = if kind == "yaml" then stored else builtins.toFile "source" (import ./withoutComments.nix text);
      code = scan.code text;
      yaml = scan.yaml text;
      keys = concatMap withoutFolders yaml.keys;
    };
  # Each file once, as it first appears.
  distinct =
    files:
    builtins.genericClosure {
      startSet = files;
      operator = _: [ ];
    };
  # From each name that `namesOf` gives to the files that have it.
  index =
    namesOf: files:
    builtins.zipAttrsWith (_: found: found) (concatMap (file: map (name: { ${name} = file; }) (namesOf file)) files);

  forced = map (describe false) forcedFiles;
  files = distinct (map (describe true) sourceFiles ++ forced ++ map (describe false) headerFiles);
  shaders = filter (file: file.isSource && file.kind == "shader") files;
  includable = filter (
    file: file.kind == "shader" || file.kind == "header" || (file.kind == "other" && file.isNamed)
  ) files;

  shadersByKey = index (file: fileNames.keysOf file.name) (
    shaders ++ filter (file: file.isNamed) includable
  );
  # YAML is left out only if it names no shader and has no word of an entry.
  isVariantFile =
    file:
    file.kind == "yaml"
    && (
      file.isNamed
      || (file.isSource && any (key: shadersByKey ? ${key}) ([ (fileNames.stem file.name) ] ++ file.keys))
      || file.yaml.mayHaveEntry
    );
  variantFiles = filter isVariantFile files;
  variantFilesByKey = index (file: file.keys) variantFiles;
  unkeyed = filter (file: file.keys == [ ]) variantFiles;
  entriesOf = file: concatMap (key: variantFilesByKey.${key} or [ ]) (fileNames.keysOf file.name);

  byName = groupBy (file: fileNames.withoutTera file.name) includable;
  # A name that no file has may be that of a header's variant.
  withVariants = filter (file: file.kind == "header" && entriesOf file != [ ]) includable;
  anyHeader = filter (file: file.kind != "shader" || !file.code.hasVersion) includable;
  includedBy =
    file:
    concatMap (name: byName.${name} or withVariants) file.code.includes
    ++ (if file.code.computesInclude then anyHeader else [ ]);
  reachedFrom =
    starts:
    builtins.genericClosure {
      startSet = starts ++ forced;
      operator = includedBy;
    };

  reached = reachedFrom shaders;
  isReached = file: reachedByPath ? ${file.path};
  reachedByPath = groupBy (file: file.path) reached;
  includedNames = index (file: file.code.includes) reached;
  isHeader = file: !file.code.hasVersion && entriesOf file == [ ] && includedNames ? ${fileNames.withoutTera file.name};
in
{
  # A link counts only if a shader uses what it leads to.
  used = variantFiles ++ filter (file: file.link == null || isReached file) includable;

  templates = map (
    file:
    let
      texts = reachedFrom [ file ];
    in
    {
      inherit file;
      headers = builtins.tail texts;
      variantFiles = distinct (concatMap entriesOf texts ++ unkeyed);
      # Whether it may include something that is no local file.
      isOpen = any (text: text.code.computesInclude || any (name: !byName ? ${name}) text.code.includes) texts;
    }
  ) (filter (file: !isHeader file) shaders);
}
