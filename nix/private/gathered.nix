# The flags that give a check or a test the results of runs ahead of it, with a derivation for each batch of its
# shaders (see src/cli/runner/gathering.rs).
{ flags, step, ... }:
{
  name,
  shaders,
  # "check" or "test".
  kind,
  # From a list of batches to the command that runs them.
  commandFor,
  attributes ? { },
}:
let
  run =
    part: command:
    step {
      inherit attributes;
      name = "${part}-results";
      description = "Results for a part of ${name}";
      parallel = true;
      command = command ++ [ "--gather=${builtins.placeholder "out"}/results" ];
    };
  batches = if shaders ? _sources then shaders._sources.batchesFor kind else [ ];
  # A program's stages may be in several batches.
  programs = run "${name}-programs" (commandFor batches ++ [ "--gather-programs" ]);
  runs = map (batch: run batch.name (commandFor [ batch ])) batches ++ (if batches == [ ] then [ ] else [ programs ]);
in
flags { "--gathered" = map (results: "${results}/results") runs; }
