# Runs every variant of a build, and fails if any does. The output holds report.json and junit.xml.
{
  borrowsGlibc,
  flags,
  gathered,
  lavapipe,
  programs,
  step,
  testArguments,
  types,
  ...
}:
{
  types = types.ofTests // {
    requiredSystemFeatures = types.listOf types.string;
    env = types.set;
  };

  body =
    {
      shaders,
      name ? "${shaders.name or "shaders"}-test",
      cases ? [ ],
      against ? null,
      allow ? [ ],
      baseline ? null,
      denyWarnings ? false,
      device ? "lavapipe",
      timeout ? null,
      extraArguments ? [ ],
      # Any device but lavapipe is one that the building machine lets into its sandbox.
      requiredSystemFeatures ? if device == "lavapipe" then [ ] else [ "vulkan" ],
      env ? { },
    }:
    let
      out = builtins.placeholder "out";
      dynamicLinker = [
        "${lavapipe}/glibc/ld.so"
        "--library-path"
        "${lavapipe}/glibc:${lavapipe}/lib"
      ];
      commandFor =
        tested:
        (if device == "lavapipe" && borrowsGlibc then dynamicLinker else [ ])
        ++ [ "${programs}/bin/spvkiln-test" ]
        ++ testArguments {
          shaders = tested;
          inherit
            name
            cases
            against
            allow
            baseline
            denyWarnings
            device
            timeout
            extraArguments
            ;
        };
      attributes = env // {
        inherit requiredSystemFeatures;
      };
      runsAhead = (device == "lavapipe" || device == "simulator") && against == null;
      ahead = gathered {
        inherit name shaders commandFor attributes;
        kind = "test";
      };
    in
    step {
      inherit name attributes;
      description = "A test of SPIR-V modules on ${device}";
      parallel = true;
      command =
        commandFor shaders
        ++ (if runsAhead then ahead else [ ])
        ++ flags {
          "--json" = "${out}/report.json";
          "--junit" = "${out}/junit.xml";
        };
    };
}
