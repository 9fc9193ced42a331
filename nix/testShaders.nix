# Runs every variant of a build, and fails if any does. The output holds report.json and junit.xml.
{
  borrowsGlibc,
  flags,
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
    in
    step {
      inherit name;
      parallel = true;
      command =
        (if device == "lavapipe" && borrowsGlibc then dynamicLinker else [ ])
        ++ [ "${programs}/bin/spvkiln-test" ]
        ++ testArguments {
          inherit
            name
            shaders
            cases
            against
            allow
            baseline
            denyWarnings
            device
            timeout
            extraArguments
            ;
        }
        ++ flags {
          "--json" = "${out}/report.json";
          "--junit" = "${out}/junit.xml";
        };
      attributes = env // {
        inherit requiredSystemFeatures;
      };
    };
}
