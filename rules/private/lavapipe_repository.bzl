"""A repository with lavapipe, the Vulkan loader and their libraries, as files that tests declare."""

load(":fetch.bzl", "FOLDER_ATTRS", "bring", "given_folder")

visibility("//rules/...")

_BUILD = """\
load("{rules}", "spvkiln_lavapipe_toolchain")

spvkiln_lavapipe_toolchain(
    name = "lavapipe",
    srcs = glob(["lib/*", "share/vulkan/**"], allow_empty = True),
    visibility = ["//visibility:public"],
)
"""

_MANIFESTS = "share/vulkan/icd.d"
_LOADER = "libvulkan.so.1"

# These come with the dynamic linker of the machine that runs the test.
_GLIBC = ["libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil"]

def _installed_manifest(repository_ctx):
    """The driver manifest that the user names, or that scripts/setup or the system installed."""
    named = repository_ctx.getenv("VK_DRIVER_FILES") or repository_ctx.getenv("VK_ICD_FILENAMES") or ""
    places = [repository_ctx.workspace_root.get_child(path) for path in named.split(":") if path]
    if not places:
        checkout = repository_ctx.path(Label("//:Cargo.toml")).dirname
        prefixes = [checkout.get_child(".tools/vulkan"), repository_ctx.path("/usr/local"), repository_ctx.path("/usr")]
        places = [prefix.get_child(_MANIFESTS) for prefix in prefixes]
    for place in places:
        for path in sorted(place.readdir(), key = str) if place.is_dir else [place]:
            if path.exists and not path.basename.endswith("i686.json") and "vulkan_lvp" in repository_ctx.read(path):
                return path.realpath
    return None

def _system_library(repository_ctx, name):
    listing = repository_ctx.execute(["/sbin/ldconfig", "-p"]).stdout
    paths = [line.split(" => ")[1] for line in listing.splitlines() if line.strip().startswith(name + " ")]
    return repository_ctx.path(paths[0]) if paths else None

def _gather_installed(repository_ctx):
    """Links an installed lavapipe into the layout of scripts/lavapipe. Does nothing when there is none."""
    manifest = _installed_manifest(repository_ctx) if repository_ctx.which("ldd") else None
    if not manifest:
        return
    description = json.decode(repository_ctx.read(manifest))
    named = description["ICD"]["library_path"]
    driver = manifest.dirname.get_child(named) if "/" in named else _system_library(repository_ctx, named)
    if not driver or not driver.exists:
        return
    beside = driver.dirname.get_child(_LOADER)
    loader = beside if beside.exists else _system_library(repository_ctx, _LOADER)
    if not loader:
        return

    libraries = {_LOADER: loader, "libvulkan_lvp.so": driver}
    for line in repository_ctx.execute(["ldd", driver, loader]).stdout.splitlines():
        name, _, found = line.strip().partition(" => ")
        if found.startswith("/") and "/" not in name and name.split(".")[0] not in _GLIBC:
            libraries[name] = found.rpartition(" (")[0]
    for name, path in libraries.items():
        bring(repository_ctx, path, "lib/" + name)
    description["ICD"]["library_path"] = "../../../lib/libvulkan_lvp.so"
    repository_ctx.file(_MANIFESTS + "/lvp_icd.json", json.encode(description), executable = False)

def _lavapipe_repository_impl(repository_ctx):
    folder = given_folder(repository_ctx)
    if not folder and repository_ctx.getenv("SPVKILN_LAVAPIPE"):
        folder = repository_ctx.workspace_root.get_child(repository_ctx.getenv("SPVKILN_LAVAPIPE"))
    if not folder:
        _gather_installed(repository_ctx)
    elif folder.get_child(_MANIFESTS, "lvp_icd.json").exists:
        for name in ("lib", "share"):
            bring(repository_ctx, folder.get_child(name), name)
    else:
        fail("{} has no {}/lvp_icd.json. Make the folder with scripts/lavapipe.".format(folder, _MANIFESTS))
    repository_ctx.file("BUILD.bazel", _BUILD.format(rules = Label("//rules:toolchain.bzl")))

lavapipe_repository = repository_rule(
    implementation = _lavapipe_repository_impl,
    attrs = FOLDER_ATTRS,
    configure = True,
)
