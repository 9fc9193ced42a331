# Makes a function of the library from its `types` and its `body`, whose pattern gives the defaults.
#
# A wrong argument is an error during evaluation, and the result takes `override`.
function:
{
  types,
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

  hasDefault = builtins.functionArgs body;
  known = attrNames hasDefault;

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
      ++ concatMap (name: mistyped "`${name}`" types.${name} given.${name}) (filter (name: given ? ${name}) known);

  call =
    given:
    let
      found = mistakes given;
      override = changes: call (given // (if builtins.isFunction changes then changes given else changes));
    in
    if found != [ ] then
      throw "spvkiln: ${function}: ${head found}"
    else
      body given // (if takesOverride then { inherit override; } else { });
in
assert attrNames types == known;
call
