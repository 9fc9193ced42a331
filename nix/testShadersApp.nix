# A flake app that runs every variant of a build outside the sandbox, where the machine's own drivers are.
{
  programs,
  step,
  testArguments,
  types,
  ...
}:
{
  # `nix flake check` refuses an app that has any other attribute.
  takesOverride = false;

  types = types.ofTests;

  body =
    {
      shaders,
      name ? "${shaders.name or "shaders"}-test",
      cases ? [ ],
      against ? null,
      allow ? [ ],
      baseline ? null,
      denyWarnings ? false,
      device ? "hardware",
      timeout ? null,
      extraArguments ? [ ],
    }:
    let
      quote = word: "'${builtins.replaceStrings [ "'" ] [ "'\\''" ] word}'";
      command = [
        "${programs}/bin/spvkiln-test"
      ]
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
      };
      package = step {
        name = "${name}-app";
        description = "A program that tests SPIR-V modules on this machine";
        scripts."bin/${name}" = ''
          #!/bin/sh
          exec ${toString (map quote command)} "$@"
        '';
      };
    in
    {
      type = "app";
      program = "${package}/bin/${name}";
    };
}
