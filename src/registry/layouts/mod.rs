//! The host's types for push constants, blocks and buffer elements, and the names of bindings and constants.

mod c;
mod rust;
mod scopes;
mod spelling;
mod types;

use self::scopes::Scopes;
use self::types::Types;
use crate::manifest::Manifest;

pub struct Layouts {
    types: Types,
    scopes: Scopes,
}

impl Layouts {
    pub fn new(manifest: &Manifest) -> Self {
        let mut types = Types::default();
        Self {
            scopes: Scopes::new(manifest, &mut types),
            types,
        }
    }

    /// Each name starts with `prefix`.
    pub fn in_c(&self, prefix: &str) -> String {
        c::structs(&self.types, prefix) + &c::flat_scopes(&self.scopes, prefix)
    }

    /// A namespace for each scope. It follows [`Self::in_c`].
    pub fn in_cpp(&self, prefix: &str) -> String {
        c::namespaces(&self.scopes, prefix)
    }

    /// Calls of the macro `layout` in rust_layouts.rs.tera, and a module for each scope.
    pub fn in_rust(&self) -> [String; 2] {
        [rust::structs(&self.types), rust::modules(&self.scopes)]
    }
}
