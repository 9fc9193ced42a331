fn main() -> std::io::Result<()> {
    spvkiln::build_script::build("shaders", ["shaders"]).map(drop)
}
