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

  entryKeys = [
    "parameter_names_with_default_values"
    "generate_variant_forall"
    "shader_variants"
    "define_parameters"
    "skip_if"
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
    in
    {
      # The keys at the left margin that hold more than a single value.
      keys = map head (
        filter (groups: match "[[{&*!#]?" (elemAt groups 1) != null) (
          groupsOf "[\r\n]${key}([^[:space:]]?)" "\n${body}"
        )
      );
      hasEntry = builtins.replaceStrings entryKeys (map (_: "") entryKeys) text != text;
    };
}
