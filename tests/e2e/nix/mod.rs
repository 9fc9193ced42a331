//! Real Nix, with the sandbox on, from a flake of its own.

mod arguments;
mod building;
mod checking;
pub mod consumer;
mod incremental;
mod nixpkgs;
mod testing;

/// The `nix` code block in docs/nix.md that holds `text`.
fn snippet(text: &str) -> String {
    crate::pages::Page::read("docs/nix.md")
        .holding("nix", text)
        .to_owned()
}
