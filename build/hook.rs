//! Macros that start the build script again while a program is compiled. `macros.rs` builds them.

use std::process::{Command, Stdio};

use proc_macro::{Literal, TokenStream, TokenTree};

/// Gives what the script prints.
fn script(job: &str) -> Vec<u8> {
    let mut command = Command::new(env!("SCRIPT"));
    command
        .args([job, env!("RUSTC")])
        .args(std::env::args_os().skip(1));
    match command.stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => output.stdout,
        other => panic!("the build script has failed at `{job}`: {other:?}"),
    }
}

/// `environment.rs` says why.
#[proc_macro]
pub fn erase_build_environment(_: TokenStream) -> TokenStream {
    script("erase-environment");
    TokenStream::new()
}

/// The bytes of the Vulkan layer's shared library. `layer.rs` says why they are made here.
#[proc_macro]
pub fn layer(_: TokenStream) -> TokenStream {
    TokenTree::from(Literal::byte_string(&script("layer"))).into()
}
