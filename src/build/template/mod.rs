//! Turns a template and a variant's parameters into shader text with a line map.

mod environment;
mod error;
mod expander;
mod expansion;
mod explain;
mod job;
mod metadata;
mod names;
mod preamble;
mod python;
mod reader;
mod tera_template;
mod translate;

pub use self::environment::{DEFAULTS as ENVIRONMENT_DEFAULTS, Environment};
pub use self::error::{ExpandError, ExpandFault};
pub use self::expander::Expander;
pub use self::expansion::Expansion;
pub use self::explain::explain;
pub use self::job::ExpansionJob;
pub use self::metadata::metadata;
pub use self::names::python_names;
pub use self::preamble::{Preamble, glsl_version, macro_and_value};
pub use self::tera_template::tera_error;

/// The Python that a template becomes.
#[cfg(any(test, feature = "internals"))]
pub fn translate(
    file: &crate::support::source_file::SourceFile,
) -> Result<String, crate::support::diagnostic::Diagnostic> {
    Ok(translate::Translation::of(&reader::read(file, &file.text)?).code)
}
