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
  # A build, or a list of batches.
  shaders,
  cases,
  against,
  allow,
  baseline,
  denyWarnings,
  device,
  timeout,
  extraArguments,
}:
let
  caseInputs = if builtins.isList cases then cases else [ cases ];
in
map (build: "${build}") (if builtins.isList shaders then shaders else [ shaders ])
++ flags {
  "--cases" = map (store "${name}-cases" [ "cases" "other" ] caseInputs) caseInputs;
  "--against" = if against == null then null else "${against}";
  "--allow" = allow;
  "--baseline" = if baseline == null then null else store "${name}-baseline" [ ] [ baseline ] baseline;
  "--deny-warnings" = denyWarnings;
  "--device" = device;
  # Beside another device, it serves `--against-device` and holds the loader.
  "--lavapipe" = if device == "lavapipe" || hasLavapipe then lavapipe else null;
  "--timeout" = timeout;
}
++ extraArguments
