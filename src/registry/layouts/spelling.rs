//! Chooses the identifiers of fields, scopes and items.

use super::scopes::{Item, Items, Scopes};
use super::types::Struct;
use crate::registry::identifiers::{
    Language, camel_identifiers, capital_identifiers, identifiers, member_identifiers,
};

/// One for each field, padding too.
pub fn fields(of: &Struct, language: Language) -> Vec<String> {
    let mut own = member_identifiers(
        of.fields
            .iter()
            .map(|field| field.name.as_str())
            .filter(|name| !name.is_empty()),
        language,
    );
    for (index, field) in of
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| field.name.is_empty())
    {
        let mut name = format!("padding_{}", field.offset);
        while own.contains(&name) {
            name.push('_');
        }
        own.insert(index, name);
    }
    own
}

/// Each scope's identifier with its list, and the identifier of an earlier scope that has the same list.
pub fn scopes(all: &Scopes, language: Language) -> Vec<(String, usize, Option<String>)> {
    let mut firsts = vec![None; all.lists.len()];
    let names = identifiers(all.by_name.keys().map(String::as_str), language, &[]);
    let scope = |(name, &list): (String, &usize)| {
        let first = firsts[list].clone();
        firsts[list].get_or_insert_with(|| name.clone());
        (name, list, first)
    };
    names
        .into_iter()
        .zip(all.by_name.values())
        .map(scope)
        .collect()
}

/// Types in CamelCase, and numbers as the language has its constants.
pub fn items(list: &Items, language: Language) -> Vec<(String, &Item)> {
    let (types, numbers): (Vec<_>, Vec<_>) = list
        .iter()
        .partition(|(_, item)| matches!(item, Item::Type(_)));
    let type_names = camel_identifiers(
        types
            .iter()
            .map(|&(name, _)| (name.clone(), name.clone()))
            .collect(),
        language,
        &[],
    );
    let names = numbers.iter().map(|(name, _)| name.as_str());
    let number_names = if language == Language::Rust {
        capital_identifiers(names)
    } else {
        identifiers(names, language, &[])
    };
    type_names
        .into_iter()
        .chain(number_names)
        .zip(types.iter().chain(&numbers).map(|(_, item)| *item))
        .collect()
}
