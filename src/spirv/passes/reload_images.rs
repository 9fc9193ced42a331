//! Loads each image and sampler again in the block that uses it, as SPIR-V demands.
//!
//! A compiler breaks that rule when an argument has a branch in it, and an optimiser when it inlines or merges loads.

use rspirv::spirv::{Decoration, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::spirv::analysis::image_values::ImageValues;
use crate::spirv::binary::{Encoded, Id, Module};
use crate::spirv::ir::{Editor, Index, Instruction};

/// A module that keeps the rule is left as it is.
pub fn reload_images(module: Module) -> Module {
    let index = Index::new(&module);
    let values = ImageValues::of(&index);
    if values.first_stray().is_none() {
        return module;
    }
    let mut reloader = Reloader {
        values,
        decorations: FxHashMap::default(),
        block: Id(0),
        copies: FxHashMap::default(),
        moved: FxHashSet::default(),
    };
    let reloaded = module.rewritten(|editor, encoded| reloader.write(editor, encoded));
    without_unused(reloaded, reloader.moved)
}

struct Reloader<'a> {
    values: ImageValues<'a>,
    decorations: FxHashMap<Id, Vec<(Decoration, &'a [u32])>>,
    block: Id,
    /// What stands for each value of another block in this one.
    copies: FxHashMap<Id, Id>,
    /// The values that have a copy somewhere.
    moved: FxHashSet<Id>,
}

impl<'a> Reloader<'a> {
    fn write(&mut self, editor: &mut Editor, encoded: Encoded<'a>) {
        if encoded.is(Op::Label) {
            self.block = encoded.result().unwrap_or(self.block);
            self.copies.clear();
        } else if encoded.is(Op::Decorate)
            && let Instruction::Decorate {
                target,
                decoration,
                parameters,
            } = encoded.decode()
        {
            self.decorations
                .entry(target)
                .or_default()
                .push((decoration, parameters));
        }
        let words = self.with_own_operands(editor, encoded);
        editor.copy(Encoded::at_start_of(&words));
    }

    /// Writes the copies that the instruction needs, and gives its words with those as operands.
    fn with_own_operands(&mut self, editor: &mut Editor, user: Encoded<'a>) -> Vec<u32> {
        let mut words = user.words().to_vec();
        for (place, value) in self.values.operands(user) {
            if !self.values.is_made_in(value, self.block) {
                words[place] = self.copy_of(editor, value).0;
            }
        }
        words
    }

    fn copy_of(&mut self, editor: &mut Editor, value: Id) -> Id {
        const RESULT: usize = 2;
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let Some(original) = self.values.definition(value) else {
            return value;
        };
        let mut words = self.with_own_operands(editor, original);
        let copy = editor.new_id();
        words[RESULT] = copy.0;
        editor.copy(Encoded::at_start_of(&words));
        for &(decoration, parameters) in self.decorations.get(&value).into_iter().flatten() {
            editor.decorate(copy, decoration, parameters);
        }
        self.copies.insert(value, copy);
        self.moved.insert(value);
        copy
    }
}

/// Drops those of `candidates` that nothing uses any more.
fn without_unused(module: Module, mut candidates: FxHashSet<Id>) -> Module {
    let index = Index::new(&module);
    // Backwards, so that a value which only an unused one takes goes too.
    for encoded in Vec::from_iter(module.code()).into_iter().rev() {
        if encoded.op().is_none() {
            candidates.retain(|id| !encoded.words().contains(&id.0));
        } else if encoded
            .result()
            .is_none_or(|result| !candidates.contains(&result))
        {
            index.each_reference(encoded, |id| _ = candidates.remove(&id));
        }
    }
    module.filtered(|encoded| {
        let subject = match encoded.decode() {
            Instruction::Decorate { target, .. } | Instruction::Name { target, .. } => Some(target),
            _ => encoded.result(),
        };
        subject.is_none_or(|id| !candidates.contains(&id))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::rules::{check_ids, check_images};
    use crate::spirv::samples::{from_source, listing};

    #[test]
    fn a_sampled_image_follows_a_branch_in_its_coordinates_with_its_decorations() {
        let text = "#version 450\n#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) uniform texture2D layers[]; layout(binding = 1) uniform sampler nearest;
            layout(location = 0) flat in int layer; layout(location = 0) out vec4 colour;
            void main() {
              colour = textureLod(nonuniformEXT(sampler2D(layers[layer], nearest)), layer > 0 ? sqrt(colour.xy) : vec2(0), 0);
            }";
        let before = from_source("a.frag", text.as_bytes());
        assert!(check_images(&Index::new(&before)).is_err());
        let after = reload_images(before.clone());
        assert_eq!(check_images(&Index::new(&after)), Ok(()));
        assert_eq!(check_ids(&Index::new(&after)), Ok(()));
        for word in ["OpLoad", "OpSampledImage", " NonUniform\n"] {
            assert_eq!(
                listing(&after).matches(word).count(),
                listing(&before).matches(word).count(),
                "{word}"
            );
        }
        assert_eq!(reload_images(after.clone()), after);
    }
}
