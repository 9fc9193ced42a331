//! Real Nix, with the sandbox on, from a flake of its own.

mod building;
pub mod consumer;
mod nixpkgs;
mod testing;

/// The `nix` code block in docs/nix.md that holds `text`.
fn snippet(text: &str) -> &'static str {
    let blocks = include_str!("../../../docs/nix.md").split("```nix\n").skip(1);
    let mut blocks = blocks.map(|rest| rest.split("```").next().unwrap());
    blocks.find(|block| block.contains(text)).unwrap_or_else(|| panic!("no snippet holds `{text}`"))
}
