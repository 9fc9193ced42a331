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
_LAYERS = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
_LOADER = "libvulkan.so.1"

# These come with the dynamic linker of the machine that runs the test.
_GLIBC = ["libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil"]

def _prefixes(repository_ctx):
    """Where scripts/setup and the system install lavapipe, the preferred place first."""
    cache = repository_ctx.getenv("XDG_CACHE_HOME") or repository_ctx.getenv("HOME", "") + "/.cache"
    tools = repository_ctx.getenv("SPVKILN_TOOLS") or cache + "/spvkiln-tools"
    checkout = repository_ctx.path(Label("//:Cargo.toml")).dirname
    return [checkout.get_child(path) for path in (".tools/vulkan", tools + "/vulkan", "/usr/local", "/usr")]

def _installed_manifest(repository_ctx):
    """Lavapipe's manifest: among the drivers that the user names, which may be a GPU's alone, or else installed."""
    named = repository_ctx.getenv("VK_DRIVER_FILES") or repository_ctx.getenv("VK_ICD_FILENAMES") or ""
    places = [repository_ctx.workspace_root.get_child(path) for path in named.split(":") if path]
    for place in places + [prefix.get_child(_MANIFESTS) for prefix in _prefixes(repository_ctx)]:
        for path in sorted(place.readdir(), key = str) if place.is_dir else [place]:
            if path.exists and not path.basename.endswith("i686.json") and "vulkan_lvp" in repository_ctx.read(path):
                return path.realpath
    return None

def _system_library(repository_ctx, name):
    listing = repository_ctx.execute(["/sbin/ldconfig", "-p"]).stdout
    paths = [line.split(" => ")[1] for line in listing.splitlines() if line.strip().startswith(name + " ")]
    return repository_ctx.path(paths[0]) if paths else None

def _library_of(repository_ctx, manifest, key, folder):
    """The library that a driver's or a layer's manifest names, or None. A bare name is looked for in `folder` first."""
    named = json.decode(repository_ctx.read(manifest))[key]["library_path"]
    path = (manifest.dirname if "/" in named else folder).get_child(named)
    return path if path.exists else _system_library(repository_ctx, named)

def _copy_manifest(repository_ctx, manifest, key, name, library):
    description = json.decode(repository_ctx.read(manifest))
    description[key]["library_path"] = "../../../lib/" + library
    repository_ctx.file(name, json.encode(description), executable = False)

def _gather_installed(repository_ctx):
    """Links an installed lavapipe into the layout of scripts/lavapipe. Does nothing when there is none."""
    manifest = _installed_manifest(repository_ctx) if repository_ctx.which("ldd") else None
    if not manifest:
        return
    driver = _library_of(repository_ctx, manifest, "ICD", manifest.dirname)
    if not driver:
        return
    beside = driver.dirname.get_child(_LOADER)
    loader = beside if beside.exists else _system_library(repository_ctx, _LOADER)
    if not loader:
        return

    libraries = {_LOADER: loader, "libvulkan_lvp.so": driver}
    _copy_manifest(repository_ctx, manifest, "ICD", _MANIFESTS + "/lvp_icd.json", "libvulkan_lvp.so")

    # The validation layers that were installed with this driver, for `--validate`.
    layers = manifest.dirname.get_child("../../..", _LAYERS)
    layer = layers.exists and _library_of(repository_ctx, layers, "layer", driver.dirname)
    if layer:
        libraries[layer.basename] = layer
        _copy_manifest(repository_ctx, layers, "layer", _LAYERS, layer.basename)

    for line in repository_ctx.execute(["ldd"] + libraries.values()).stdout.splitlines():
        name, _, found = line.strip().partition(" => ")
        if found.startswith("/") and "/" not in name and name.split(".")[0] not in _GLIBC:
            libraries[name] = found.rpartition(" (")[0]
    for name, path in libraries.items():
        bring(repository_ctx, path, "lib/" + name)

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

_from_archive = repository_rule(implementation = _lavapipe_repository_impl, attrs = FOLDER_ATTRS)

# `bazel vendor` leaves out what depends on the machine.
_from_machine = repository_rule(implementation = _lavapipe_repository_impl, attrs = FOLDER_ATTRS, configure = True)

def lavapipe_repository(name, **attrs):
    (_from_archive if attrs.get("url") else _from_machine)(name = name, **attrs)
