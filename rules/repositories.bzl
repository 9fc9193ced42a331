"""Sets the toolchains up from a WORKSPACE file."""

load("//rules/private:toolchains.bzl", "declare_toolchains")

def spvkiln_register_toolchains(
        *,
        name = "spvkiln",
        path = "",
        urls = {},
        sha256 = {},
        lavapipe_path = "",
        lavapipe_urls = {},
        lavapipe_sha256 = {}):
    """Registers the compiler, the test runner and lavapipe.

    With no `path` or `urls`, the programs are those of the release; a checkout builds them from source with Cargo.
    Lavapipe is the release's too. With none for this machine, the one that is installed on it is declared.

    Args:
      name: The prefix of the repositories' names.
      path: A folder with `spvkiln` and `spvkiln-test` for this machine, directly or in `bin`.
      urls: For each target triple, a release archive.
      sha256: For each of those, its checksum.
      lavapipe_path: A folder that `scripts/lavapipe` made, for this machine.
      lavapipe_urls: For each target triple, an archive of such a folder.
      lavapipe_sha256: For each of those, its checksum.
    """
    declare_toolchains(name, path, urls, sha256, lavapipe_path, lavapipe_urls, lavapipe_sha256)
    native.register_toolchains("@{}_toolchains//:all".format(name))
