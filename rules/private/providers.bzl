"""What the rules tell the targets that depend on them. Only the first two are public."""

visibility("//rules/...")

SpirvHeadersInfo = provider(
    doc = "Headers that shaders may include.",
    fields = {
        "files": "depset of File: The headers and their variant files, those of dependencies included.",
        "includes": "depset of (File, str): A header, and a folder to search, relative to that header's root.",
    },
)

SpirvInfo = provider(
    doc = "Compiled shaders.",
    fields = {
        "folder": "File: A directory with `manifest.json` and `spv/VARIANT.spv`, as `spvkiln build` writes it.",
    },
)

OwnersInfo = provider(
    doc = "Which target declares each header, so that an error can name the target to change.",
    fields = {"owners": "depset of (File, str): a header, and its target's label."},
)

LibraryInfo = provider(
    doc = "What a library is made from, for the rules that build it another way or check it.",
    fields = {
        "batches": "list of struct: for each template, the `file` that is run ahead of a test, a `name`, and `what` it is.",
        "outlines": "list of struct: the same for the checker.",
        "recipe": "struct: the sources and options, as `build_library` takes them.",
        "tested": "File: the built folder, without what an edit to a comment changes.",
        "warnings": "File: the warnings that expanding the templates drew.",
        "with_lines": "list of File: the variants with their sources, unoptimised and with line numbers.",
    },
)

DeviceInfo = provider(
    doc = "A device profile.",
    fields = {
        "bases": "list of File: the files of the profiles that it builds on.",
        "file": "File or None: the profile file.",
        "name": "str: a profile of that file, or a baseline.",
    },
)

RunnerInfo = provider(
    doc = "What runs shaders on one platform.",
    fields = {
        "lavapipe": "ToolchainInfo or None: the declared driver.",
        "program": "File or None: `spvkiln-test`.",
    },
)

LocksInfo = provider(
    doc = "Lock files, with what they are written from.",
    fields = {"locks": "depset of (File, str): a built folder, and its lock file's path in the workspace."},
)
