# The arguments of `spvkiln-test` that a test derivation and a test app share.
{
  flags,
  lavapipe,
  sources,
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
  isCaseFile = file: builtins.match ".*[.]test[.]ya?ml" file != null;
in
[ "${shaders}" ]
++ flags {
  "--cases" = map (sources "${name}-cases" isCaseFile caseInputs) caseInputs;
  "--against" = if against == null then null else "${against}";
  "--device" = device;
  "--lavapipe" = if device == "lavapipe" then lavapipe else null;
  "--timeout" = timeout;
}
++ extraArguments
