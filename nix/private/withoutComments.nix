# A shader's text without its blank lines and most of its comments.
#
# It is only for runs ahead of a test, whose results count only if they are for the very same code. So a mistake here
# costs time, and never changes a verdict.
text:
let
  inherit (builtins) concatStringsSep filter head isString match split tail;

  cut = pattern: whole: filter isString (split pattern whole);

  # Of the comments in blocks, those that start a line.
  blocks = cut "\n[ \t]*/[*]" "\n${text}";
  afterBlock =
    piece:
    let
      parts = cut "[*]/" piece;
    in
    if tail parts == [ ] then "/*${piece}" else concatStringsSep "*/" (tail parts);
  outsideBlocks = concatStringsSep "\n" ([ (head blocks) ] ++ map afterBlock (tail blocks));

  # After a `$` or a `{`, two slashes may be Python's or Tera's division. The checker reads `spvkiln:` comments.
  bare =
    line:
    let
      code = head (cut "[ \t]*//" line);
    in
    if split "spvkiln:" line != [ line ] || split "[$\"]|[{][{%]" code != [ code ] then line else code;
in
concatStringsSep "\n" (filter (line: match "[ \t\r]*" line == null) (map bare (cut "\n" outsideBlocks))) + "\n"
