//! The flag that chooses the form of errors, warnings and findings.

use clap::Args;

use crate::support::diagnostic::message::MessageFormat;
use crate::support::terminal;

#[derive(Args, Clone, Debug, Default)]
pub struct MessageFlags {
    /// human; or json, github or gitlab, which write errors, warnings and findings to standard output [default: human]
    #[arg(long, value_name = "FORMAT")]
    pub message_format: Option<MessageFormat>,
}

impl MessageFlags {
    pub fn apply(&self) {
        terminal::use_format(self.message_format.unwrap_or(MessageFormat::Human));
    }
}
