# The arguments of `spvkiln-test` that a test derivation and a test app share.
{
  flags,
  hasLavapipe,
  lavapipe,
  store,
  ...
}:
{
  name,
  shaders,
  cases,
  against,
  device,
  timeout,
  extraArguments,
}:
let
  caseInputs = if builtins.isList cases then cases else [ cases ];
in
[ "${shaders}" ]
++ flags {
  "--cases" = map (store "${name}-cases" "cases" caseInputs) caseInputs;
  "--against" = if against == null then null else "${against}";
  "--device" = device;
  # Beside another device, it serves `--against-device` and holds the loader.
  "--lavapipe" = if device == "lavapipe" || hasLavapipe then lavapipe else null;
  "--timeout" = timeout;
}
++ extraArguments
