# The derivations that compile templates, each from only the files that it needs (see src/cli/compiler/nix/part.rs).
{
  flags,
  programs,
  system,
  ...
}:
{
  name,
  # From sources.nix.
  sources,
  # The arguments of buildShaders.
  srcs,
  includes,
  headers,
  forceIncludes,
  # The flags that do not name a source.
  settings,
  maxParts,
  # "check" or "test", for parts that are batches to run ahead of that. They see no comments, so no edit to one runs them.
  batch,
}:
# From dependencies.nix.
templates:
let
  inherit (builtins) concatMap filter;
  inherit (sources) isUsedInPlace;

  layOut = path: "sources${sources.underRoot path}";
  place = input: if isUsedInPlace input then "${input}" else layOut (sources.localPath input);
  paths = map (file: layOut file.path);
  distinct =
    files:
    builtins.genericClosure {
      startSet = files;
      operator = _: [ ];
    };

  part =
    label: members:
    let
      given = distinct (concatMap (template: [ template.file ] ++ template.variantFiles) members);
      included = distinct (concatMap (template: template.headers) members);
      # What a derivation makes cannot be scanned, so it goes to the templates that lack something.
      needed = filter (input: builtins.any (template: template.isOpen) members || !isUsedInPlace input);
    in
    derivation {
      inherit system;
      name = "${name}-${label}" + (if batch == null then "" else "-${batch}-batch");
      builder = "${programs}/bin/spvkiln";
      args = [
        "nix-part"
      ]
      ++ paths given
      ++ concatMap (file: [
        "--file"
        (if batch == null then file.stored else file.storedBare)
        (layOut file.path)
      ]) (distinct (given ++ included))
      ++ settings
      ++ flags {
        "--output" = builtins.placeholder "out";
        "--batch" = batch;
        "--name-root" = map place (filter (input: !isUsedInPlace input) srcs);
        "--include" = map place (needed includes);
        "--header" = paths included ++ map place (needed (filter isUsedInPlace headers));
        "--force-include" = map place forceIncludes;
      };
    };

  ownLabel =
    template:
    builtins.concatStringsSep "_" (
      filter builtins.isString (builtins.split "[^[:alnum:]._-]+" (builtins.substring 0 80 template.file.name))
    );
  # By the name alone, so that no edit and no new template moves another one.
  sharedLabel =
    template:
    let
      digits = builtins.substring 0 8 (builtins.hashString "sha256" template.file.name);
      number = (builtins.fromTOML "number = 0x${digits}").number;
    in
    "part${toString (number - number / maxParts * maxParts)}";
in
if builtins.length templates <= maxParts then
  map (template: part (ownLabel template) [ template ]) templates
else
  builtins.attrValues (builtins.mapAttrs part (builtins.groupBy sharedLabel templates))
