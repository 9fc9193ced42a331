//! Words in, words out: a module as a row of encoded instructions, of which only the framing is known.

mod encoded;
mod error;
mod id;
mod module;
mod opcode;
mod operands;
mod text;

pub use self::encoded::Encoded;
pub use self::error::{Damage, Malformation, ParseError};
pub use self::id::Id;
pub use self::module::{Header, Module};
pub use self::opcode::{GrammarEntry, Opcode};
pub use self::operands::Operand;
#[cfg(feature = "compiler")]
pub(super) use self::operands::References;
pub(super) use self::operands::walk;
pub use self::text::{OwnedText, Text};
