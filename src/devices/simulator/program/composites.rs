//! Lowers the instructions that put values together and take them apart. Most only rename registers.

use std::ops::Range;

use super::lowering::{Lowering, Result};
use super::steps::{Action, Indexing, Register};
use super::types::Form;
use crate::devices::simulator::address;
use crate::spirv::binary::Id;

/// In a shuffle, a component that has no source.
const NO_COMPONENT: u32 = u32::MAX;

impl Lowering<'_> {
    /// A value that was never set.
    pub fn undefined(&mut self, count: usize) -> Vec<Register> {
        let (unset, name) = (self.make(Action::Forget, &[]), self.name(String::new()));
        vec![self.make(Action::Read(name), &[unset]); count]
    }

    pub fn construct(&mut self, ty: Id, parts: &[Id]) -> Result<Vec<Register>> {
        if let (Form::Cooperative { .. }, &[only]) = (&self.ty(ty)?.form, parts) {
            return self.replicate(ty, only);
        }
        let (mut all, count) = (Vec::new(), self.count(&*self.ty(ty)?)?);
        for &part in parts {
            all.extend_from_slice(&self.scalars(part)?);
            self.expect((all.len() <= count).then_some(()))?;
        }
        Ok(all)
    }

    pub fn replicate(&mut self, ty: Id, part: Id) -> Result<Vec<Register>> {
        let (count, part) = (self.count(&*self.ty(ty)?)?, self.scalars(part)?);
        Ok(part.iter().copied().cycle().take(count).collect())
    }

    fn span(&self, composite: Id, indexes: &[u32]) -> Result<Range<usize>> {
        let (mut ty, mut start) = (self.type_of(composite)?, 0);
        for &index in indexes {
            let (inner, before) = self.expect(ty.part(index))?;
            (ty, start) = (inner, start + before as usize);
        }
        Ok(start..start + ty.count as usize)
    }

    pub fn extract(&mut self, composite: Id, indexes: &[u32]) -> Result<Vec<Register>> {
        let (span, whole) = (self.span(composite, indexes)?, self.scalars(composite)?);
        Ok(self.expect(whole.get(span))?.to_vec())
    }

    pub fn insert(&mut self, object: Id, composite: Id, indexes: &[u32]) -> Result<Vec<Register>> {
        let (span, whole) = (self.span(composite, indexes)?, self.scalars(composite)?);
        let after = self.expect(whole.get(span.end..))?;
        Ok([&whole[..span.start], &self.scalars(object)?, after].concat())
    }

    pub fn shuffle(&mut self, vectors: [Id; 2], components: &[u32]) -> Result<Vec<Register>> {
        let both = [self.scalars(vectors[0])?, self.scalars(vectors[1])?].concat();
        let component = |&index: &u32| match index {
            NO_COMPONENT => Ok(self.undefined(1)[0]),
            _ => self.expect(both.get(index as usize).copied()),
        };
        components.iter().map(component).collect()
    }

    fn component_offset(&mut self, vector: Id, index: Id) -> Result<(Register, Indexing)> {
        let indexing = Indexing {
            name: self.name(self.index.name(vector, None)),
            stride: 1,
            length: Some(self.type_of(vector)?.count),
            bits: self.primitive_of(index)?.bits(),
            is_scratch: false,
        };
        let inputs = [self.constant(address::start(0)), self.scalar(index)?];
        Ok((self.make(Action::Index(indexing), &inputs), indexing))
    }

    pub fn extract_dynamic(&mut self, vector: Id, index: Id) -> Result<Vec<Register>> {
        let (offset, indexing) = self.component_offset(vector, index)?;
        let inputs = [&[offset], &self.scalars(vector)?[..]].concat();
        Ok(vec![self.make(Action::Pick(indexing.name), &inputs)])
    }

    pub fn insert_dynamic(
        &mut self,
        vector: Id,
        component: Id,
        index: Id,
    ) -> Result<Vec<Register>> {
        let inputs = [
            self.component_offset(vector, index)?.0,
            self.scalar(component)?,
        ];
        let copy = self.each([vector], |this, row| this.make(Action::Copy, &row))?;
        self.emit(Action::Place, &inputs, &copy);
        Ok(copy)
    }
}
