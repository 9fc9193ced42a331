fn main() -> std::io::Result<()> {
    spvkiln::build_script::build("shaders", ["../kernels", "--storage", "embed"]).map(drop)
}
