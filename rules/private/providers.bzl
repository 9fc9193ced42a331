"""What the rules tell the targets that depend on them."""

visibility("//rules/...")

SpirvHeadersInfo = provider(
    doc = "Headers that shaders may include.",
    fields = {
        "files": "depset of File: the headers and their variant files, those of dependencies included.",
        "includes": "depset of (File, str): a header, and a folder to search, relative to that header's root.",
    },
)

SpirvInfo = provider(
    doc = "Compiled shaders.",
    fields = {
        "folder": "File: a directory with `manifest.json` and `spv/VARIANT.spv`, as `spvkiln build` writes it.",
    },
)
