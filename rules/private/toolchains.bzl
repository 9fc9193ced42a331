"""Declares the toolchain repositories, for WORKSPACE and for Bzlmod alike.

The `toolchain` targets stand in a repository of their own, so that Bazel fetches only the programs
that it selects.
"""

load(":lavapipe_repository.bzl", "lavapipe_repository")
load(":platforms.bzl", "PLATFORMS", "constraints", "host_triple")
load(":programs_repository.bzl", "programs_repository")
load(":release.bzl", "LAVAPIPES", "PROGRAMS")

visibility("//rules/...")

_TOOLCHAIN = """\
toolchain(
    name = "{kind}_{platform}",
    {side}_compatible_with = {constraints},
    toolchain = "@{repository}//:{kind}",
    toolchain_type = "{type}",
)
"""

def _toolchains_repository_impl(repository_ctx):
    host = host_triple(repository_ctx)
    programs, lavapipes = repository_ctx.attr.programs, repository_ctx.attr.lavapipes
    text = []
    for kind, side, repositories in [
        ("compiler", "exec", programs),
        ("runner", "target", programs),
        ("lavapipe", "target", lavapipes),
    ]:
        # The host's own comes first. It gives way to an archive only when the user did not name it.
        chosen = {}
        for key, repository in repositories.items():
            chosen.setdefault(host if key in ("local", "default") else key, repository)
        for triple, repository in chosen.items():
            text.append(_TOOLCHAIN.format(
                kind = kind,
                platform = triple or "host",
                side = side,
                constraints = constraints(triple),
                repository = repository,
                type = Label("//rules:{}_toolchain_type".format(kind)),
            ))
    repository_ctx.file("BUILD.bazel", "\n".join(text))

_toolchains_repository = repository_rule(
    implementation = _toolchains_repository_impl,
    attrs = {"lavapipes": attr.string_dict(), "programs": attr.string_dict()},
)

def _declare(rule, name, prefix, path, urls, sha256, released, default):
    """Declares one repository for each source, and returns their names, the preferred one first."""
    sources = {"local": {"path": path}} if path else {}
    for triple in urls | sha256:
        if triple not in PLATFORMS:
            fail("`{}` in {}urls or {}sha256 is not one of {}.".format(triple, prefix, prefix, ", ".join(PLATFORMS)))
        if not urls.get(triple) or not sha256.get(triple):
            fail("`{}` needs an entry in both {}urls and {}sha256.".format(triple, prefix, prefix))
        sources[triple] = {"sha256": sha256[triple], "url": urls[triple]}
    if not sources:
        sources = {triple: {"sha256": checksum, "url": url} for triple, (url, checksum) in released.items()}
    if default:
        sources["default"] = {}
    for key, attrs in sources.items():
        rule(name = "{}_{}".format(name, key), **attrs)
    return {key: "{}_{}".format(name, key) for key in sources}

def declare_toolchains(name, path = "", urls = {}, sha256 = {}, lavapipe_path = "", lavapipe_urls = {}, lavapipe_sha256 = {}):
    """Declares `@NAME_toolchains` and what it points at. `spvkiln_register_toolchains` describes the arguments."""
    _toolchains_repository(
        name = name + "_toolchains",
        programs = _declare(programs_repository, name, "", path, urls, sha256, PROGRAMS, default = not (path or urls or PROGRAMS)),
        lavapipes = _declare(
            lavapipe_repository,
            name + "_lavapipe",
            "lavapipe_",
            lavapipe_path,
            lavapipe_urls,
            lavapipe_sha256,
            LAVAPIPES,
            default = True,
        ),
    )
