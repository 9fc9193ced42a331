workspace(name = "rules_spvkiln")

load("//rules:repositories.bzl", "spvkiln_register_toolchains")

spvkiln_register_toolchains()
