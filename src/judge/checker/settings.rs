//! The scalars among a variant's inputs that are settings rather than data: sizes, strides, offsets and modes.

use crate::dispatch::data::{Scalar, Shape};
use crate::scenarios::inputs::fills::settings_bytes;
use crate::scenarios::inputs::plan::Plan;

/// Of one block. Any further scalars are taken for a table of data.
const MOST: usize = 256;

pub struct Setting {
    /// The resource that holds it; with none, the push constants do.
    pub holder: Option<usize>,
    pub offset: usize,
    pub scalar: Scalar,
    /// The names of the members that lead to it, joined by dots.
    pub path: String,
    /// Where the innermost member's name starts in `path`.
    name_start: usize,
    /// Its place in the vectors and arrays of its member.
    pub component: usize,
}

impl Setting {
    /// That of the innermost member.
    pub fn name(&self) -> &str {
        &self.path[self.name_start..]
    }
}

pub fn of(plan: &Plan) -> Vec<Setting> {
    let parts = plan.job.resources.iter().zip(&plan.parts).enumerate();
    let buffers = parts.map(|(index, (resource, part))| {
        (Some(index), &part.shape, settings_bytes(resource, part))
    });
    let mut all = Vec::new();
    for (holder, shape, size) in [(None, &plan.push, plan.job.push_size as usize)]
        .into_iter()
        .chain(buffers)
    {
        let mut block = Block {
            holder,
            size,
            settings: Vec::new(),
        };
        block.add(shape, 0, "", &mut 0);
        all.append(&mut block.settings);
    }
    all
}

struct Block {
    holder: Option<usize>,
    size: usize,
    settings: Vec<Setting>,
}

impl Block {
    fn add(&mut self, shape: &Shape, offset: usize, path: &str, component: &mut usize) {
        match shape {
            &Shape::Scalar(scalar)
                if offset + scalar.size() <= self.size && self.settings.len() < MOST =>
            {
                self.settings.push(Setting {
                    holder: self.holder,
                    offset,
                    scalar,
                    path: path.to_owned(),
                    name_start: path.rfind('.').map_or(0, |dot| dot + 1),
                    component: *component,
                });
                *component += 1;
            }
            Shape::Array {
                length: Some(length),
                stride,
                inner,
            } => {
                for index in 0..MOST.min(*length) {
                    if offset + index * stride < self.size && self.settings.len() < MOST {
                        self.add(inner, offset + index * stride, path, component);
                    }
                }
            }
            Shape::Struct(fields) => {
                for field in fields {
                    let dot = if path.is_empty() { "" } else { "." };
                    self.add(
                        &field.shape,
                        offset + field.offset,
                        &format!("{path}{dot}{}", field.name),
                        &mut 0,
                    );
                }
            }
            _ => {}
        }
    }
}
