"""The two ways to name a ready folder: a checksummed archive, or a path."""

visibility("//rules/...")

FOLDER_ATTRS = {
    "path": attr.string(doc = "A folder: absolute, or relative to the main repository."),
    "sha256": attr.string(doc = "The archive's checksum."),
    "url": attr.string(doc = "An archive that holds one folder."),
}

def given_folder(repository_ctx):
    """Finds the folder that `FOLDER_ATTRS` name, and unpacks it if it is an archive.

    Args:
      repository_ctx: The context of a repository rule with `FOLDER_ATTRS`.

    Returns:
      A `path`, or None when the attributes name nothing.
    """
    attrs = repository_ctx.attr
    if attrs.url:
        repository_ctx.download_and_extract(attrs.url, output = "archive", sha256 = attrs.sha256)
        entries = repository_ctx.path("archive").readdir()
        return entries[0] if len(entries) == 1 and entries[0].is_dir else repository_ctx.path("archive")
    if attrs.path:
        folder = repository_ctx.workspace_root.get_child(attrs.path)
        if not folder.is_dir:
            fail("{} is not a folder. Correct the path that the spvkiln toolchain was given.".format(folder))
        return folder
    return None

def bring(repository_ctx, path, name):
    """Makes a file or folder part of the repository, as `name`.

    It is linked, unless it lies under /tmp: the Linux sandbox has a /tmp of its own, where the link would lead nowhere.

    Args:
      repository_ctx: The repository rule's context.
      path: What to bring.
      name: Its path in the repository.
    """
    path = repository_ctx.path(path)
    if not str(path.realpath).startswith("/tmp/") or str(path).startswith("{}/".format(repository_ctx.path("."))):
        repository_ctx.symlink(path, name)
        return
    if path.is_dir:
        repository_ctx.watch_tree(path)
    else:
        repository_ctx.watch(path)
    for command in (["mkdir", "-p", repository_ctx.path(name).dirname], ["cp", "-RL", path, name]):
        result = repository_ctx.execute(command)
        if result.return_code != 0:
            fail("cannot copy {}: {}".format(path, result.stderr))
