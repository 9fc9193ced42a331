"""A repository with the two programs: from an archive, from a folder, or built with Cargo."""

load(":fetch.bzl", "FOLDER_ATTRS", "bring", "given_folder")

visibility("//rules/...")

_BUILD = """\
load("{rules}", "spvkiln_compiler_toolchain", "spvkiln_runner_toolchain")

package(default_visibility = ["//visibility:public"])

exports_files(["{compiler}", "{runner}"])

spvkiln_compiler_toolchain(name = "compiler", compiler = "{compiler}")

spvkiln_runner_toolchain(name = "runner", runner = "{runner}")
"""

_BUILD_SECONDS = 2 * 60 * 60

# What decides the programs, beside the files of the published crate.
_BUILD_FILES = ["Cargo.toml", ".cargo/config.toml", "scripts/build"]

# The user's flags for other Rust and C++ code would make a compiler that differs from everyone else's.
_UNSET = ["CARGO_BUILD_RUSTFLAGS", "CARGO_BUILD_TARGET", "CARGO_ENCODED_RUSTFLAGS", "CFLAGS", "CXXFLAGS", "RUSTFLAGS"]

def _published(repository_ctx, checkout):
    """The paths that Cargo.toml lists under `include`."""
    listed = repository_ctx.read(checkout.get_child("Cargo.toml")).partition("\ninclude = [")[2].partition("]")[0]
    return [path.lstrip("/") for path in listed.split('"')[1::2]]

def _may_download(repository_ctx, file):
    """False under `--repository_disable_download`, which Cargo would not heed. Only a try tells."""
    fetched = repository_ctx.download("file://" + str(file.realpath), "probe", allow_fail = True)
    repository_ctx.delete("probe")
    return fetched.success

def _build_with_cargo(repository_ctx):
    if not repository_ctx.which("cargo"):
        fail("spvkiln is built from source when its toolchain is given no `path` or `urls`, " +
             "but cargo is not on PATH. Install Rust, or name a release archive.")
    script = repository_ctx.path(Label("//:scripts/build"))
    checkout = script.dirname.dirname
    for path in [checkout.get_child(name) for name in _published(repository_ctx, checkout) + _BUILD_FILES]:
        if path.is_dir:
            repository_ctx.watch_tree(path)
        else:
            repository_ctx.watch(path)

    # A folder of the user's own outlives this repository, and makes the next build short.
    kept = repository_ctx.getenv("CARGO_TARGET_DIR")
    target = repository_ctx.workspace_root.get_child(kept) if kept else repository_ctx.path("target")
    environment = {"CARGO_TARGET_DIR": str(target)}
    if not _may_download(repository_ctx, script):
        environment["CARGO_NET_OFFLINE"] = "true"
    repository_ctx.report_progress("Building spvkiln with Cargo; this takes some minutes")
    result = repository_ctx.execute(
        ["env"] + [word for name in _UNSET for word in ("-u", name)] + ["bash", script.realpath],
        environment = environment,
        timeout = _BUILD_SECONDS,
    )
    if result.return_code != 0:
        fail("Cargo could not build spvkiln. It needs cmake, git, python3 and a C++ compiler.\n" + result.stderr)
    result = repository_ctx.execute(["cp", "-R", target.get_child("dist"), "built"])
    if result.return_code != 0:
        fail(result.stderr)
    repository_ctx.delete("target")
    return repository_ctx.path("built")

def _find(folder, program):
    for name in (program, program + ".exe"):
        for path in (folder.get_child(name), folder.get_child("bin", name)):
            if path.exists and not path.is_dir:
                return path
    return folder.get_child(program)

def _programs_repository_impl(repository_ctx):
    folder = given_folder(repository_ctx) or _build_with_cargo(repository_ctx)
    compiler, runner = _find(folder, "spvkiln"), _find(folder, "spvkiln-test")
    for program in (compiler, runner):
        if not program.exists or program.is_dir:
            fail("{} has no {}, nor has its bin folder. ".format(repository_ctx.attr.url or folder, program.basename) +
                 "Name a release, or the folder that scripts/build fills.")
        bring(repository_ctx, program, program.basename)
    repository_ctx.file("BUILD.bazel", _BUILD.format(
        rules = Label("//rules:toolchain.bzl"),
        compiler = compiler.basename,
        runner = runner.basename,
    ))

programs_repository = repository_rule(implementation = _programs_repository_impl, attrs = FOLDER_ATTRS)
