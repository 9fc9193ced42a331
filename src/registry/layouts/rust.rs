//! Writes layouts in Rust.

use super::scopes::{Item, Scopes};
use super::spelling;
use super::types::{Type, Types};
use crate::registry::identifiers::Language;

/// `path` leads to the structures.
fn spelt(ty: &Type, path: &str) -> String {
    match ty {
        Type::Scalar(element) => format!("{}{}", &element.name()[..1], 8 * element.size()),
        Type::Array(inner, length) => format!("[{}; {length}]", spelt(inner, path)),
        Type::Struct(id) => format!("{path}Layout_{id}"),
    }
}

pub fn structs(types: &Types) -> String {
    let mut text = String::new();
    for of in &types.structs {
        text += &format!("layout!(Layout_{} of {} bytes {{\n", of.id, of.size);
        for (field, name) in of.fields.iter().zip(spelling::fields(of, Language::Rust)) {
            text += &format!(
                "    {} => {name}: {},\n",
                field.offset,
                spelt(&field.ty, "")
            );
        }
        text += "});\n";
    }
    text
}

pub fn modules(scopes: &Scopes) -> String {
    let mut text = String::new();
    for (scope, list, first) in spelling::scopes(scopes, Language::Rust) {
        if let Some(first) = first {
            text += &format!("pub use self::{first} as {scope};\n");
            continue;
        }
        text += &format!("pub mod {scope} {{\n");
        for (name, item) in spelling::items(&scopes.lists[list], Language::Rust) {
            text += &match item {
                Item::Type(ty) => {
                    format!("    pub type {name} = {};\n", spelt(ty, "super::_types::"))
                }
                Item::Number(number) => format!("    pub const {name}: u32 = {number};\n"),
            };
        }
        text += "}\n";
    }
    text
}
