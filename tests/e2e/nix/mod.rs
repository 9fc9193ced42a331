//! Real Nix, with the sandbox on, from a flake of its own.

mod arguments;
mod building;
mod checking;
pub mod consumer;
mod incremental;
mod nixpkgs;
mod testing;

/// The `nix` code block of the manual that holds `text`.
fn snippet(text: &str) -> String {
    let pages = ["docs/reference/nix.md", "docs/guides/nix.md"].map(crate::pages::Page::read);
    let mut blocks = pages.iter().flat_map(|page| page.all("nix"));
    let found = blocks.find(|block| block.contains(text));
    found
        .unwrap_or_else(|| panic!("no block holds `{text}`"))
        .to_owned()
}
