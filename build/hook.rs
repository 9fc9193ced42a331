//! A macro that starts the build script again while a program is compiled. `environment.rs` says why, and builds it.

use std::process::Command;

use proc_macro::TokenStream;

#[proc_macro]
pub fn erase_build_environment(_: TokenStream) -> TokenStream {
    let status = Command::new(env!("SCRIPT"))
        .arg(env!("COMMAND"))
        .args(std::env::args_os().skip(1))
        .status();
    assert!(
        status.as_ref().is_ok_and(|status| status.success()),
        "cannot keep the environment of the build out of the program: {status:?}"
    );
    TokenStream::new()
}
