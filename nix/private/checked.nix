# Makes a function of the library from its `types` and its `body`, whose pattern gives the defaults.
#
# `plain` has the types of further arguments, each of which is left out by default, or else becomes the flag of its
# name. `body` gets them as `plainFlags`.
#
# A wrong argument is an error during evaluation, and the result takes `override`.
function:
{
  types,
  plain ? { },
  body,
  takesOverride ? true,
}:
let
  inherit (builtins)
    attrNames
    concatMap
    filter
    head
    stringLength
    substring
    ;

  ofBody = removeAttrs (builtins.functionArgs body) [ "plainFlags" ];
  hasDefault = ofBody // builtins.mapAttrs (_: _: true) plain;
  known = attrNames hasDefault;

  capitals = builtins.genList (index: substring index 1 "ABCDEFGHIJKLMNOPQRSTUVWXYZ") 26;
  hyphenated = builtins.genList (index: "-" + substring index 1 "abcdefghijklmnopqrstuvwxyz") 26;
  withFlags =
    given:
    let
      flag = name: {
        name = "--" + builtins.replaceStrings capitals hyphenated name;
        value = given.${name} or null;
      };
    in
    removeAttrs given (attrNames plain)
    // (if plain == { } then { } else { plainFlags = builtins.listToAttrs (map flag (attrNames plain)); });

  # Two names are alike by the pairs of letters that they share.
  pairs = name: builtins.genList (index: substring index 2 " ${name} ") (stringLength name + 1);
  likeness =
    name: other:
    2.0 * builtins.length (filter (pair: builtins.elem pair (pairs other)) (pairs name))
    / (stringLength name + stringLength other + 2);
  unknown =
    name:
    let
      nearest = head (builtins.sort (a: b: likeness name a > likeness name b) known);
    in
    "there is no argument `${name}`; "
    + (
      if likeness name nearest >= 0.4 then
        "did you mean `${nearest}`?"
      else
        "it takes ${builtins.concatStringsSep ", " known}"
    );

  describe =
    value:
    if builtins.isString value || builtins.isInt value then
      builtins.toJSON value
    else if value == null then
      "null"
    else
      "a ${builtins.typeOf value}";
  mistyped =
    place: type: value:
    if !type.check value then
      [ "${place} is ${type.words}, not ${describe value}" ]
    else if type ? item && builtins.isList value then
      concatMap (mistyped "an item of ${place}" type.item) value
    else if type ? member && value != null then
      concatMap (
        key: mistyped "a name in ${place}" type.key key ++ mistyped "`${key}` in ${place}" type.member value.${key}
      ) (attrNames value)
    else
      [ ];

  mistakes =
    given:
    if !builtins.isAttrs given then
      [ "it takes a set of arguments, not ${describe given}" ]
    else
      map unknown (filter (name: !hasDefault ? ${name}) (attrNames given))
      ++ map (name: "`${name}` is missing") (filter (name: !hasDefault.${name} && !given ? ${name}) known)
      ++ concatMap (name: mistyped "`${name}`" (types // plain).${name} given.${name}) (filter (name: given ? ${name}) known);

  call =
    given:
    let
      found = mistakes given;
      override = changes: call (given // (if builtins.isFunction changes then changes given else changes));
    in
    if found != [ ] then
      throw "spvkiln: ${function}: ${head found}"
    else
      body (withFlags given) // (if takesOverride then { inherit override; } else { });
in
assert attrNames types == attrNames ofBody;
call
