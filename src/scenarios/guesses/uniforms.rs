//! The scalars of the push constants and of small blocks, which hold sizes, strides, offsets and modes rather than data.

use super::data::uniform_bytes;
use crate::dispatch::data::{Scalar, Shape};
use crate::dispatch::job::Run;
use crate::scenarios::plan::Plan;

/// Of one block. Any further scalars are taken for a table of data.
const MOST: usize = 256;

pub struct Uniform {
    /// The resource that holds it; with none, the push constants do.
    pub holder: Option<usize>,
    pub offset: usize,
    pub scalar: Scalar,
    /// The names of the members that lead to it, joined by dots.
    pub path: String,
    /// Its place in the vectors and arrays of its member.
    pub component: usize,
}

impl Uniform {
    /// For a message.
    pub fn name(&self) -> String {
        match (self.path.as_str(), self.component) {
            ("", _) => format!("byte {}", self.offset),
            (path, 0) => path.to_owned(),
            (path, component) => format!("{path}[{component}]"),
        }
    }

    /// The bytes of its block in a run.
    pub fn bytes_in<'a>(&self, run: &'a mut Run) -> &'a mut [u8] {
        self.holder
            .map_or(&mut run.push, |index| &mut run.contents[index].head)
    }
}

pub fn of(plan: &Plan) -> Vec<Uniform> {
    let parts = plan.job.resources.iter().zip(&plan.parts).enumerate();
    let buffers = parts
        .map(|(index, (resource, part))| (Some(index), &part.shape, uniform_bytes(resource, part)));
    let mut all = Vec::new();
    for (holder, shape, size) in [(None, &plan.push, plan.job.push_size as usize)]
        .into_iter()
        .chain(buffers)
    {
        let mut block = Block {
            holder,
            size,
            uniforms: Vec::new(),
        };
        block.add(shape, 0, "", &mut 0);
        all.append(&mut block.uniforms);
    }
    all
}

struct Block {
    holder: Option<usize>,
    size: usize,
    uniforms: Vec<Uniform>,
}

impl Block {
    fn add(&mut self, shape: &Shape, offset: usize, path: &str, component: &mut usize) {
        match shape {
            &Shape::Scalar(scalar)
                if offset + scalar.size() <= self.size && self.uniforms.len() < MOST =>
            {
                self.uniforms.push(Uniform {
                    holder: self.holder,
                    offset,
                    scalar,
                    path: path.to_owned(),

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
                    if offset + index * stride < self.size && self.uniforms.len() < MOST {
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
