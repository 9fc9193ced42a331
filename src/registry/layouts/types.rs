//! Turns the layouts of blocks into types that a host's compiler lays out in the same way.

use std::collections::HashMap;

use serde::Serialize;

use crate::manifest::{ElementType, Layout, Member};
use crate::support::digest::Digest;

/// A larger value is no use on a stack, and slows the host's compiler.
const MOST_BYTES: u32 = 1 << 20;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub enum Type {
    /// An integer, a `Float32` or a `Float64`.
    Scalar(ElementType),
    Array(Box<Type>, u32),
    /// Its [`Struct::id`].
    Struct(String),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub ty: Type,
}

pub struct Struct {
    /// From its fields and its size, so that it stays when other shaders change.
    pub id: String,
    /// Sorted by offset. Padding is a field with no name.
    pub fields: Vec<Field>,
    pub size: u32,
    alignment: u32,
}

/// Each distinct structure once, after those that it holds.
#[derive(Default)]
pub struct Types {
    pub structs: Vec<Struct>,
    places: HashMap<String, usize>,
}

impl Type {
    fn array(self, length: u32) -> Self {
        Self::Array(Box::new(self), length)
    }
}

/// Each function gives `None` for a layout that no plain structure has, such as one with members that overlap.
impl Types {
    /// `size` is what it is padded to; without one, it is as small as its alignment allows.
    pub fn of_members(&mut self, members: &[Member], size: Option<u32>) -> Option<Type> {
        let field = |member: &Member| {
            let name = if member.name.is_empty() {
                format!("member_{}", member.offset)
            } else {
                member.name.clone()
            };
            Some(Field {
                name,
                offset: member.offset,
                ty: self.within(&member.layout, 0, None)?,
            })
        };
        let fields = members.iter().map(field).collect::<Option<_>>()?;
        self.structure(fields, size)
    }

    /// One element of the array at `level`, counted from the outermost, with its padding.
    pub fn element(&mut self, layout: &Layout, level: usize) -> Option<Type> {
        let stride = [layout.stride]
            .into_iter()
            .chain(layout.inner_strides.iter().copied())
            .nth(level)?;
        self.within(layout, level + 1, Some(stride))
    }

    /// What is left of `layout` without any of its arrays.
    pub fn innermost(&mut self, layout: &Layout) -> Option<Type> {
        match layout.lengths.len() {
            0 => self.within(layout, 0, None),
            levels => self.element(layout, levels - 1),
        }
    }

    /// What is left of `layout` without `level` arrays, padded to `size`.
    fn within(&mut self, layout: &Layout, level: usize, size: Option<u32>) -> Option<Type> {
        let ty = if let Some(&length) = layout.lengths.get(level) {
            self.element(layout, level)
                .filter(|_| !layout.is_open_at(level))?
                .array(length)
        } else if layout.element == ElementType::Struct {
            return self.of_members(&layout.members, size);
        } else if layout.columns > 1 {
            // The field's name keeps a host from compiling after the order has changed.
            let (name, count) = if layout.row_major {
                ("rows", layout.components)
            } else {
                ("columns", layout.columns)
            };
            let line = self
                .scalar(layout.element)?
                .array(layout.matrix_stride / layout.element.size());
            let is_whole = layout.matrix_stride > 0 && self.size(&line) == layout.matrix_stride;
            return self
                .wrapped(name, line.array(count), size)
                .filter(|_| is_whole);
        } else if layout.components > 1 {
            self.scalar(layout.element)?.array(layout.components)
        } else {
            self.scalar(layout.element)?
        };
        if size.is_some_and(|size| size != self.size(&ty)) {
            self.wrapped("value", ty, size)
        } else {
            Some(ty)
        }
    }

    /// A float that hosts have no type for is a structure around its bits, so that a number cannot be assigned by mistake.
    fn scalar(&mut self, element: ElementType) -> Option<Type> {
        use ElementType::*;
        let bits = Type::Scalar(if element.size() == 1 { Uint8 } else { Uint16 });
        match element {
            Float16 | Bfloat16 | Float8E4M3 | Float8E5M2 => {
                self.wrapped(&format!("{element}_bits"), bits, None)
            }
            Bool => Some(Type::Scalar(Uint32)),
            Pointer => Some(Type::Scalar(Uint64)),
            ElementType::Struct | Opaque => None,
            _ => Some(Type::Scalar(element)),
        }
    }

    fn wrapped(&mut self, name: &str, ty: Type, size: Option<u32>) -> Option<Type> {
        self.structure(
            vec![Field {
                name: name.into(),
                offset: 0,
                ty,
            }],
            size,
        )
    }

    fn structure(&mut self, mut members: Vec<Field>, size: Option<u32>) -> Option<Type> {
        members.sort_by_key(|field| field.offset);
        let alignment = members
            .iter()
            .map(|field| self.alignment(&field.ty))
            .max()?;
        let (mut fields, mut end) = (Vec::new(), 0);
        let padding = |from: u32, to: u32| {
            let ty = Type::Scalar(ElementType::Uint8).array(to.checked_sub(from)?);
            Some((from < to).then(|| Field {
                name: String::new(),
                offset: from,
                ty,
            }))
        };
        for field in members {
            fields.extend(
                padding(end, field.offset)
                    .filter(|_| field.offset.is_multiple_of(self.alignment(&field.ty)))?,
            );
            end = field.offset.checked_add(self.size(&field.ty))?;
            fields.push(field);
        }
        let size = size.or(end.checked_next_multiple_of(alignment))?;
        fields.extend(
            padding(end, size).filter(|_| size <= MOST_BYTES && size.is_multiple_of(alignment))?,
        );
        let id = Digest::of_value(&fields).to_string()[..12].to_owned();
        if !self.places.contains_key(&id) {
            self.places.insert(id.clone(), self.structs.len());
            self.structs.push(Struct {
                id: id.clone(),
                fields,
                size,
                alignment,
            });
        }
        Some(Type::Struct(id))
    }

    pub fn size(&self, ty: &Type) -> u32 {
        match ty {
            Type::Scalar(element) => element.size(),
            Type::Array(inner, length) => self.size(inner).saturating_mul(*length),
            Type::Struct(id) => self.structs[self.places[id]].size,
        }
    }

    pub fn alignment(&self, ty: &Type) -> u32 {
        match ty {
            Type::Scalar(element) => element.size(),
            Type::Array(inner, _) => self.alignment(inner),
            Type::Struct(id) => self.structs[self.places[id]].alignment,
        }
    }
}
