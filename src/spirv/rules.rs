//! Rules of SPIR-V that spvkiln checks itself: one that no validator knows, and those that hold even for a module
//! which is too new for the validator.

use rustc_hash::FxHashSet;

use super::analysis::image_values::ImageValues;
use super::binary::Id;
use super::ir::Index;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Breach {
    #[error("it uses {0}, which it does not define")]
    Undefined(Id),
    #[error("it defines {0} twice")]
    DefinedTwice(Id),
    #[error("it uses the image or sampler {0} outside the block that loads it")]
    ImageLeavesBlock(Id),
}

/// Every id that is used has one definition.
pub fn check_ids(index: &Index) -> Result<(), Breach> {
    let mut defined = FxHashSet::default();
    // The result of an instruction that is newer than the grammar is one of its first two words.
    let mut perhaps_defined = FxHashSet::default();
    for encoded in index.module.instructions() {
        if let Some(result) = encoded.result().filter(|&result| !defined.insert(result)) {
            return Err(Breach::DefinedTwice(result));
        } else if encoded.op().is_none() {
            perhaps_defined.extend(encoded.words().iter().skip(1).take(2).copied().map(Id));
        }
    }
    let mut undefined = None;
    for encoded in index.module.instructions() {
        index.each_reference(encoded, |id| {
            if !defined.contains(&id) && !perhaps_defined.contains(&id) {
                undefined.get_or_insert(id);
            }
        });
    }
    undefined.map_or(Ok(()), |id| Err(Breach::Undefined(id)))
}

/// An image or a sampler is used in the block that loads it (section 2.16.1 of the specification).
pub fn check_images(index: &Index) -> Result<(), Breach> {
    let stray = ImageValues::of(index).first_stray();
    stray.map_or(Ok(()), |id| Err(Breach::ImageLeavesBlock(id)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::samples::with_main;

    fn ids_of(body: &str) -> Result<(), Breach> {
        check_ids(&Index::new(&with_main(body)))
    }

    #[test]
    fn an_id_needs_a_definition() {
        assert_eq!(
            ids_of("%a = OpLabel %b = OpLogicalNot %bool %true OpReturn"),
            Ok(())
        );
        let breach = ids_of("%a = OpLabel %b = OpLogicalNot %bool %lost OpReturn");
        assert!(matches!(breach, Err(Breach::Undefined(_))));
    }

    #[test]
    fn an_id_has_no_second_definition() {
        let module = with_main("%a = OpLabel %b = OpLogicalNot %bool %true OpReturn");
        let doubled = module.rewritten(|editor, encoded| {
            editor.copy(encoded);
            if encoded.is(rspirv::spirv::Op::LogicalNot) {
                editor.copy(encoded);
            }
        });
        let breach = check_ids(&Index::new(&doubled));
        assert!(matches!(breach, Err(Breach::DefinedTwice(_))));
    }
}
