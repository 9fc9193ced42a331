# A check that fails, naming the variants and the causes, unless a build gives the modules in a lock file.
{
  programs,
  step,
  store,
  types,
  ...
}:
{
  types = with types; {
    shaders = build;
    lock = file;
    name = string;
  };

  body =
    {
      shaders,
      lock,
      name ? "${shaders.name or "shaders"}-verified",
    }:
    step {
      inherit name;
      description = "A check of SPIR-V modules against their lock file";
      command = [
        "${programs}/bin/spvkiln"
        "verify"
        "${shaders}"
        "--lock=${store "${name}-lock" [ ] [ lock ] lock}"
      ];
    };
}
