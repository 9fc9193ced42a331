//! The source files that a module holds itself, as one from `glslc -g` does.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Index, Instruction};
use crate::support::source_file::SourceFile;

/// By the id that `OpLine` gives each.
pub fn files(module: &Module, index: &Index) -> BTreeMap<Id, Arc<SourceFile>> {
    let mut texts = Vec::new();
    for encoded in module.globals() {
        match (encoded.decode(), texts.last_mut()) {
            (
                Instruction::Source {
                    file: Some(file),
                    source: Some(source),
                    ..
                },
                _,
            ) => texts.push((file, source.to_string())),
            (Instruction::SourceContinued { continued_source }, Some((_, text))) => {
                *text += &continued_source.to_string()
            }
            _ => {}
        }
    }
    let file = |(id, text): (Id, String)| {
        let path = index.string(id)?;
        Some((
            id,
            SourceFile::holding(path.as_ref(), as_numbered(&text)?.to_owned()),
        ))
    };
    texts.into_iter().filter_map(file).collect()
}

/// The text whose lines have the module's numbers. There is none if the source renumbers its lines.
fn as_numbered(text: &str) -> Option<&str> {
    // For SPIR-V 1.0, glslang puts its options before the source.
    let own = match text.split_once("#line 1\n") {
        Some((_, own)) if text.starts_with("// OpModuleProcessed") => own,
        _ => text,
    };
    let renumbers = |line: &str| {
        let directive = line.trim_start().strip_prefix('#');
        directive.is_some_and(|rest| rest.trim_start().starts_with("line"))
    };
    (!own.lines().any(renumbers)).then_some(own)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_used_only_if_its_lines_have_the_modules_numbers() {
        assert_eq!(as_numbered("a\nb"), Some("a\nb"));
        assert_eq!(as_numbered("// OpModuleProcessed x\n#line 1\na"), Some("a"));
        assert_eq!(as_numbered("a\n#line 1\nb"), None);
        assert_eq!(as_numbered("a\n # line 40\nb"), None);
    }
}
