# Reads from a file's text, during evaluation, which other files it speaks of.
let
  inherit (builtins)
    concatMap
    elemAt
    filter
    head
    isList
    match
    ;

  groupsOf = pattern: text: filter isList (builtins.split pattern text);
  byteOrderMark = builtins.fromJSON ''"\ufeff"'';

  # As `entry_keys` of src/build/variants/entry.rs gives them.
  entryKeys = [
    "compiler_args"
    "computed"
    "debug_info"
    "define_parameters"
    "defines"
    "generate_variant_forall"
    "language"
    "parameter_names_with_default_values"
    "program"
    "shader_variants"
    "skip_if"
    "spec_constants"
    "stage"
  ];
in
{
  # A link to nothing has no text.
  read =
    path:
    builtins.addErrorContext "while spvkiln scanned ${path}; for text in UTF-16, set `maxParts = 0`" (
      if builtins.pathExists (/. + path) then builtins.unsafeDiscardStringContext (builtins.readFile (/. + path)) else ""
    );

  # Of a shader or a header. An include counts even in a comment, or under a condition.
  code =
    text:
    let
      directives = groupsOf "#[ \t]*(include|version)[ \t]*([^\r\n]{0,200})" text;
      operands = concatMap (groups: if head groups == "include" then [ (elemAt groups 1) ] else [ ]) directives;
      literal = match ''["<]([^"<>{%]*[/\\])?([^"<>{%/\\]+)[">].*'';
      imports = groupsOf ''(import|__include)[ ${"\t"}]+"?([[:alnum:]_./-]{1,200})"?[ ${"\t"}]*;'' text;
      moduleFiles =
        groups:
        let
          path = builtins.replaceStrings [ ".slang" "." ] [ "" "/" ] (elemAt groups 1);
          name = "${baseNameOf path}.slang";
        in
        [
          name
          (builtins.replaceStrings [ "_" ] [ "-" ] name)
        ];
      isProse = operand: match "([[:alpha:]].*)?" operand != null;
    in
    {
      # Without their folders.
      includes = map (groups: elemAt groups 1) (filter isList (map literal operands)) ++ concatMap moduleFiles imports;
      computesInclude = builtins.any (operand: literal operand == null && !isProse operand) operands;
      hasVersion = builtins.any (groups: head groups == "version") directives;
    };

  yaml =
    text:
    let
      body = if builtins.substring 0 3 text == byteOrderMark then builtins.substring 3 (-1) text else text;
      key = ''["']?([^[:space:]#"':{]{1,255})["']?[ ${"\t"}]*:[ ${"\t"}]*'';
      found = map (groups: {
        isOnOwnLine = match "[{,]" (head groups) == null;
        indent = builtins.stringLength (elemAt groups 1);
        name = elemAt groups 2;
        holdsMore = match "[[{&*!#]?" (elemAt groups 3) != null;
      }) (groupsOf "([\r\n{,])([ \t]*)${key}([^[:space:]]?)" "\n${body}");
      margin = (head (filter (key: key.isOnOwnLine) found)).indent;
      mayBeOutermost = key: !key.isOnOwnLine || key.indent <= margin;
    in
    {
      # The outermost keys that hold more than a single value. A file may be indented as a whole, or be JSON.
      keys = map (key: key.name) (filter (key: key.holdsMore && mayBeOutermost key) found);
      # An escape could spell any key.
      mayHaveEntry = groupsOf "${builtins.concatStringsSep "|" entryKeys}|\\\\[xuU]" text != [ ];
    };
}
