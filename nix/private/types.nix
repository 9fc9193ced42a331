# The types of the library's arguments. Each has a `check`, and `words` for what it accepts.
let
  inherit (builtins)
    concatStringsSep
    elem
    isAttrs
    isInt
    isList
    isString
    ;

  type = words: check: { inherit words check; };
  spellsNumber = value: isString value && builtins.match "[0-9.]+" value != null;
in
rec {
  string = type "a string" isString;
  # Null is as good as false.
  boolean = type "true or false" (value: value == null || builtins.isBool value);
  count = type "a positive integer" (value: (isInt value && value > 0) || spellsNumber value);
  natural = type "an integer, 0 or more" (value: isInt value && value >= 0);
  seconds = type "a positive number" (value: count.check value || (builtins.isFloat value && value > 0));
  # A template gets text, and any text for `false` would be true there.
  text = type "a string or an integer" (value: isString value || isInt value);
  file = type "a path or a derivation" (
    value: builtins.isPath value || isString value || value ? outPath || value ? __toString
  );
  build = type "a result of buildShaders" file.check;
  identifier = type "a C identifier" (value: isString value && builtins.match "[A-Za-z_][A-Za-z0-9_]*" value != null);
  storage = oneOf [ "array" "embed" "compressed" ];
  set = type "a set" isAttrs;

  oneOf = values: type "one of ${concatStringsSep ", " (map builtins.toJSON values)}" (value: elem value values);
  orNull = inner: inner // { check = value: value == null || inner.check value; };
  listOf = item: type "a list" isList // { inherit item; };
  oneOrMore = item: type "${item.words}, or a list of them" (value: isList value || item.check value) // { inherit item; };
  setOf = member: set // { inherit member; key = string; };

  # How findings are judged.
  ofPolicy = {
    allow = listOf string;
    baseline = orNull file;
    denyWarnings = boolean;
  };

  # What testShaders and testShadersApp share.
  ofTests = ofPolicy // {
    shaders = build;
    name = string;
    cases = oneOrMore file;
    against = orNull build;
    device = string;
    timeout = orNull seconds;
    extraArguments = listOf (type "a string" file.check);
  };
}
