# nixpkgs' lavapipe and Vulkan loader, laid out as `spvkiln-test --lavapipe` expects.
{
  lib,
  mesa,
  runCommand,
  stdenv,
  vulkan-loader,
  vulkan-validation-layers,
}:
assert stdenv.hostPlatform.isLinux || throw "spvkiln: nixpkgs has lavapipe only for Linux; choose another `device`";
runCommand "lavapipe" { } ''
  mkdir -p $out/share/vulkan/icd.d
  ln -s ${lib.getLib vulkan-loader}/lib $out/lib
  ln -s ${vulkan-validation-layers}/share/vulkan/explicit_layer.d $out/share/vulkan/
  cp ${mesa}/share/vulkan/icd.d/lvp_icd*.json $out/share/vulkan/icd.d/lvp_icd.json
''
