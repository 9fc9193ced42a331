# `spvkiln check` on the sources of a build. The output holds report.json, junit.xml, findings.sarif and coverage.lcov.
{
  flags,
  programs,
  step,
  store,
  types,
  ...
}:
{
  types = with types; ofPolicy // {
    shaders = build // {
      check = value: value ? _sources;
    };
    name = string;
    cases = oneOrMore file;
    subgroupSize = orNull (oneOf [ 4 8 16 32 64 128 ]);
    filters = listOf string;
  };

  body =
    {
      shaders,
      name ? "${shaders.name}-check",
      cases ? [ ],
      allow ? [ ],
      baseline ? null,
      denyWarnings ? false,
      subgroupSize ? null,
      filters ? [ ],
    }:
    let
      out = builtins.placeholder "out";
      caseInputs = if builtins.isList cases then cases else [ cases ];
    in
    step {
      inherit name;
      inherit (shaders._sources) folder searched;
      parallel = true;
      command = [
        "${programs}/bin/spvkiln"
        "check"
      ]
      ++ shaders._sources.arguments
      ++ flags {
        "--no-cache" = true;
        "--cases" = map (store "${name}-cases" [ "cases" "other" ] caseInputs) caseInputs;
        "--allow" = allow;
        "--baseline" = if baseline == null then null else store "${name}-baseline" [ ] [ baseline ] baseline;
        "--deny-warnings" = denyWarnings;
        "--subgroup-size" = subgroupSize;
        "--filter" = filters;
        "--json" = "${out}/report.json";
        "--junit" = "${out}/junit.xml";
        "--sarif" = "${out}/findings.sarif";
        "--coverage" = "${out}/coverage.lcov";
      };
    };
}
