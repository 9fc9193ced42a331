//! Finds the declared files, and resolves includes among them.

mod discover;
mod entry_points;
mod imports;
mod include;
mod kind;
mod leftovers;
mod scan;
mod walk;
mod words;
mod workspace;

pub use self::discover::{Declared, Naming, Shader, Tree, VariantFile, discover, lexically_normal};
pub use self::entry_points::marked_entry_points;
pub use self::imports::Import;
pub use self::include::{Includable, Includes};
pub use self::kind::{
    Kind, Language, classify, is_case_file, is_header, is_source, meant_extension, name_with_dots,
    stem, template_name, without_tera,
};
pub use self::leftovers::Leftover;
pub use self::scan::{Scan, directive, include_lines, lines_through_version, without_comments};
pub use self::walk::walk;
pub use self::words::identifiers;
pub use self::workspace::Workspace;
