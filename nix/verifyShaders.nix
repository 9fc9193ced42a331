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
      command = [
        "${programs}/bin/spvkiln"
        "verify"
        "${shaders}"
        "--lock=${store "${name}-lock" [ ] [ lock ] lock}"
      ];
    };
}
