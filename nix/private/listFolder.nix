# The files under a folder, as `spvkiln` finds them: through links, and without the hidden ones.
#
# Each has a `path`, a `name`, and a `link`: the first symbolic link on the way to it, or null.
let
  inherit (builtins)
    attrNames
    concatMap
    elem
    match
    pathExists
    readDir
    ;

  # Nix has no way to ask what a link leads to. A final slash does that, unless this Nix drops it, as older ones do in
  # a flake. Those copy what the link leads to, and an emptied folder then equals any other.
  keepsFinalSlash = !pathExists "${toString ./listFolder.nix}/";
  emptied =
    path:
    builtins.path {
      name = "empty";
      path = /. + path;
      filter = _: _: false;
    };
  leadsToFolder = link: pathExists "${link}/" && (keepsFinalSlash || emptied link == emptied (toString ./.));

  isBuildResult = name: match "result(-.*)?|bazel-.*" name != null;

  # `above` holds the listings of the folders on the way, by which a link back to one of them is known.
  list =
    above: link: folder:
    let
      entries = readDir (/. + folder);
      visit =
        name:
        let
          path = "${folder}/${name}";
          type = entries.${name};
          firstLink = if link == null && type == "symlink" then path else link;
          file = {
            inherit path name;
            link = firstLink;
          };
        in
        if match "[.#~].*" name != null then
          [ ]
        else if type == "regular" then
          [ file ]
        else if type == "directory" then
          list (above ++ [ entries ]) link path
        else if type != "symlink" || isBuildResult name then
          [ ]
        else if leadsToFolder path then
          if elem (readDir (/. + path)) (above ++ [ entries ]) then [ ] else list (above ++ [ entries ]) firstLink path
        else if match "[^.]*" name != null && !pathExists path then
          builtins.trace "spvkiln: the link ${path} leads outside what Nix can see, so no shader behind it is built" [ ]
        else
          [ file ];
    in
    concatMap visit (attrNames entries);
in
list [ ] null
