//! Picks the parts of `prelude.py` that a template reaches. Parsing the whole for every template would
//! cost more than running all of its variants.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::source::identifiers;

/// The built-in names that the prelude uses. They are passed in, since a template may assign to them.
const BUILT_INS: [&str; 14] = [
    "abs",
    "any",
    "chr",
    "dict",
    "float",
    "int",
    "isinstance",
    "len",
    "list",
    "range",
    "repr",
    "str",
    "tuple",
    "ValueError",
];

struct Definition {
    name: &'static str,
    /// Indented to stand inside a function.
    code: String,
    uses: BTreeSet<&'static str>,
}

static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let source = include_str!("prelude.py");
    let body = &source[source.find("\nB = ").unwrap_or(0)..];
    let mut definitions: Vec<Definition> = Vec::new();
    for line in body.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
        if line.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            let name = identifiers(line).find(|word| *word != "def").unwrap_or_default();
            definitions.push(Definition { name, code: String::new(), uses: BTreeSet::new() });
        }
        if let Some(definition) = definitions.last_mut() {
            definition.code += &format!("    {line}\n");
            definition.uses.extend(identifiers(line));
        }
    }
    definitions
});

/// The names that templates may use.
pub fn public_names() -> impl Iterator<Item = &'static str> {
    DEFINITIONS.iter().map(|definition| definition.name).filter(|name| !name.starts_with('_'))
}

/// Python that defines the prelude's names among `mentioned`, and every name that this Python mentions.
///
/// The definitions live inside a function, so a template that reuses one of their names breaks no other.
pub fn select(mentioned: &BTreeSet<String>) -> (String, BTreeSet<&'static str>) {
    let exported: Vec<&str> =
        public_names().chain(["_kiln_percent"]).filter(|name| mentioned.contains(*name)).collect();
    if exported.is_empty() {
        return Default::default();
    }
    let mut reached: BTreeSet<&'static str> = exported.iter().copied().collect();
    // A definition uses only those above it.
    for definition in DEFINITIONS.iter().rev() {
        if reached.contains(definition.name) {
            reached.extend(&definition.uses);
        }
    }
    let code: String =
        DEFINITIONS.iter().filter(|one| reached.contains(one.name)).map(|one| one.code.as_str()).collect();
    let built_ins = BUILT_INS.iter().filter(|name| reached.contains(*name) && mentioned.contains(**name));
    let arguments: String = built_ins.map(|name| format!("{name}={name}, ")).collect();
    let names = exported.join(", ");
    (
        format!("def _kiln_prelude({arguments}):\n{code}    return [{names}]\n[{names}] = _kiln_prelude()\n"),
        reached,
    )
}
