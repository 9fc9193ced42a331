# Turns { flag = value; } into arguments: null and false give none, and a list repeats its flag.
values:
let
  arguments =
    flag: value:
    if builtins.isList value then
      builtins.concatMap (arguments flag) value
    else if value == null || value == false then
      [ ]
    else if value == true then
      [ flag ]
    else
      # One word, so that a value may start with a dash.
      [ "${flag}=${toString value}" ];
in
builtins.concatMap (flag: arguments flag values.${flag}) (builtins.attrNames values)
