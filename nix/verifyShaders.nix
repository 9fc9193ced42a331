# A check that fails, naming the variants and the causes, unless a build gives the modules in a lock file.
{
  programs,
  sources,
  step,
  ...
}:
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
    "--lock=${sources "${name}-lock" (_: false) [ lock ] lock}"
  ];
}
