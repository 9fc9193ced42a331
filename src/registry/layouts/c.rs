//! Writes layouts in C and in C++.

use std::collections::{BTreeSet, HashMap};

use super::scopes::{Item, Scopes};
use super::spelling;
use super::types::{Type, Types};
use crate::manifest::ElementType;
use crate::registry::identifiers::{Language, identifiers};
use crate::support::digest::Digest;

fn declaration(ty: &Type, name: &str, prefix: &str) -> String {
    match ty {
        Type::Scalar(ElementType::Float32) => format!("float {name}"),
        Type::Scalar(ElementType::Float64) => format!("double {name}"),
        Type::Scalar(integer) => format!("{integer}_t {name}"),
        Type::Array(inner, length) => declaration(inner, &format!("{name}[{length}]"), prefix),
        Type::Struct(id) => format!("{prefix}_layout_{id} {name}"),
    }
}

/// Any member's name may be one of the host's macros, so those are set aside meanwhile.
pub fn structs(types: &Types, prefix: &str) -> String {
    let (mut text, mut members) = (String::new(), BTreeSet::new());
    for of in &types.structs {
        let (name, fields) = (
            format!("{prefix}_layout_{}", of.id),
            spelling::fields(of, Language::Cpp),
        );
        text += &format!("\ntypedef struct {name} {{\n");
        for (field, spelt) in of.fields.iter().zip(&fields) {
            text += &format!("  {};\n", declaration(&field.ty, spelt, prefix));
        }
        text += &format!(
            "}} {name};\n{prefix}_ASSERT(sizeof({name}) == {});\n",
            of.size
        );
        for (field, spelt) in of
            .fields
            .iter()
            .zip(fields)
            .filter(|(field, _)| !field.name.is_empty())
        {
            text += &format!(
                "{prefix}_ASSERT(offsetof({name}, {spelt}) == {});\n",
                field.offset
            );
            members.insert(spelt);
        }
    }
    // No macro can have this name, and it cannot be undefined.
    members.remove("defined");
    let hidden = String::from_iter(
        members
            .iter()
            .map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n")),
    );
    let restored = String::from_iter(
        members
            .iter()
            .map(|name| format!("#pragma pop_macro(\"{name}\")\n")),
    );
    format!("{hidden}{text}\n{restored}")
}

pub fn flat_scopes(scopes: &Scopes, prefix: &str) -> String {
    let words = Vec::from_iter(
        scopes
            .lists
            .iter()
            .map(|list| identifiers(list.keys().map(String::as_str), Language::Cpp, &[])),
    );
    let all = spelling::scopes(scopes, Language::Cpp);
    let joined =
        |scope: &str, word: &str| format!("{prefix}_{}_{word}", scope.trim_end_matches('_'));
    let mut uses = HashMap::<String, u32>::new();
    for (scope, list, _) in &all {
        words[*list]
            .iter()
            .for_each(|word| *uses.entry(joined(scope, word)).or_default() += 1);
    }
    let mut text = String::new();
    for (scope, list, _) in &all {
        let mut numbers = String::new();
        text.push('\n');
        for (word, item) in words[*list].iter().zip(scopes.lists[*list].values()) {
            let mut name = joined(scope, word);
            // `a` with `b_c_set`, and `a_b` with `c_set`.
            if uses[&name] > 1 {
                name += &format!("_{}", &Digest::of(scope).to_string()[..6]);
            }
            match item {
                Item::Type(ty) => text += &format!("typedef {};\n", declaration(ty, &name, prefix)),
                Item::Number(number) if i32::try_from(*number).is_ok() => {
                    numbers += &format!(",\n  {name} = {number}")
                }
                Item::Number(number) => text += &format!("#define {name} {number}u\n"),
            }
        }
        text.extend(
            numbers
                .strip_prefix(',')
                .map(|numbers| format!("enum {{{numbers}\n}};\n")),
        );
    }
    text
}

pub fn namespaces(scopes: &Scopes, prefix: &str) -> String {
    let mut text = String::new();
    for (scope, list, first) in spelling::scopes(scopes, Language::Cpp) {
        if let Some(first) = first {
            text += &format!("namespace {scope} = {first};\n");
            continue;
        }
        text += &format!("namespace {scope} {{\n");
        for (name, item) in spelling::items(&scopes.lists[list], Language::Cpp) {
            text += &match item {
                Item::Type(ty) => format!("using {name} = {};\n", cpp_type(ty, prefix)),
                Item::Number(number) => format!("constexpr ::std::uint32_t {name} = {number}u;\n"),
            };
        }
        text += "}\n";
    }
    text
}

/// A container can hold a `std::array`, and no plain one.
fn cpp_type(ty: &Type, prefix: &str) -> String {
    match ty {
        Type::Array(inner, length) => {
            format!("::std::array<{}, {length}>", cpp_type(inner, prefix))
        }
        Type::Scalar(ElementType::Float32 | ElementType::Float64) => {
            declaration(ty, "", prefix).trim_end().to_owned()
        }
        _ => format!("::{}", declaration(ty, "", prefix).trim_end()),
    }
}
