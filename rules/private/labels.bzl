"""How targets and files are named in messages and in includes."""

visibility("//rules/...")

def spelt(label):
    """A label as the user would write it: `//package:name` in the main repository."""
    return str(label) if label.workspace_name else "//{}:{}".format(label.package, label.name)

def refuse(ctx, message, *values):
    """Fails the analysis of a target, with `message` formatted from `values`."""
    fail("{}: {}".format(spelt(ctx.label), message.format(*values)))

def in_workspace(path):
    """Turns a short path, which does not tell a generated file from a source, into one under the workspace."""
    return "external/" + path.removeprefix("../") if path.startswith("../") else path

def hides(folder, file):
    """Whether `file` would lie inside the directory `folder`, where sources and outputs are one tree."""
    return file.short_path.startswith(folder.short_path + "/")
