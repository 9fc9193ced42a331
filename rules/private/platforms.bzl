"""Platforms, named by the target triples of the release archives."""

visibility("//rules/...")

# Each triple's values of @platforms//os and @platforms//cpu.
PLATFORMS = {
    "aarch64-apple-darwin": ("macos", "aarch64"),
    "aarch64-linux-android": ("android", "aarch64"),
    "aarch64-unknown-linux-gnu": ("linux", "aarch64"),
    "x86_64-apple-darwin": ("macos", "x86_64"),
    "x86_64-pc-windows-gnu": ("windows", "x86_64"),
    "x86_64-pc-windows-msvc": ("windows", "x86_64"),
    "x86_64-unknown-linux-gnu": ("linux", "x86_64"),
}

def constraints(triple):
    """The constraint values of a triple, or none for a host that is not in the table."""
    return [str(Label("@platforms//{}:{}".format(*pair))) for pair in zip(("os", "cpu"), PLATFORMS.get(triple, ()))]

def host_triple(repository_ctx):
    """The triple of the machine that Bazel runs on, or None.

    Args:
      repository_ctx: A repository rule's context.

    Returns:
      A key of `PLATFORMS`, or None.
    """
    name, arch = repository_ctx.os.name, repository_ctx.os.arch
    host = (
        {"mac": "macos"}.get(name.split(" ")[0], name.split(" ")[0]),
        {"amd64": "x86_64", "arm64": "aarch64"}.get(arch, arch),
    )
    return {platform: triple for triple, platform in reversed(PLATFORMS.items())}.get(host)
