# `spvkiln check` on the sources of a build. The output holds the reports. So does its attribute `report`, which is
# built even when the check fails.
{
  flags,
  gathered,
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
      options = flags {
        "--cases" = map (store "${name}-cases" [ "cases" "other" ] caseInputs) caseInputs;
        "--allow" = allow;
        "--baseline" = if baseline == null then null else store "${name}-baseline" [ ] [ baseline ] baseline;
        "--subgroup-size" = subgroupSize;
        "--filter" = filters;
      };
      spvkiln = "${programs}/bin/spvkiln";
      report = step {
        name = "${name}-report";
        description = "What the checker finds in shaders";
        inherit (shaders._sources) folder searched;
        parallel = true;
        keepsFailure = true;
        command = [
          spvkiln
          "check"
        ]
        ++ shaders._sources.arguments
        ++ options
        ++ gathered {
          inherit name shaders;
          kind = "check";
          commandFor = batches: [ spvkiln "step" "check" ] ++ flags { "--batch" = batches; } ++ options;
        }
        ++ flags {
          "--no-cache" = true;
          "--deny-warnings" = denyWarnings;
          "--json" = "${out}/report.json";
          "--junit" = "${out}/junit.xml";
          "--sarif" = "${out}/findings.sarif";
          "--html" = "${out}/report.html";
          "--coverage" = "${out}/coverage.lcov";
        };
      };
    in
    step {
      inherit name;
      description = "A check of shaders for races, overruns and unset values";
      gate = report;
      passthru = { inherit report; };
    };
}
