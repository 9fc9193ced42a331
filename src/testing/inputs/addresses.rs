//! Gives each buffer address among a variant's settings a buffer to point at.

use super::plan::{Part, Plan};
use super::unsupported::Unsupported;
use crate::manifest::{ElementType, Member};
use crate::testing::data::{Scalar, Shape};
use crate::testing::job::{Kind, Link, Resource};
use crate::testing::subject::Subject;

const BUFFER_BYTES: usize = 64 << 10;
/// Further addresses go round these buffers.
const MOST_BUFFERS: usize = 16;

/// Adds the name and the offset of each address. A shader that follows addresses may also hold them as integers.
fn find(members: &[Member], start: usize, found: &mut Vec<(String, usize)>) {
    for Member {
        name,
        offset,
        layout,
    } in members
    {
        let count = layout
            .lengths
            .first()
            .map_or(1, |&length| length.clamp(1, MOST_BUFFERS as u32));
        let is_named_so = ["addr", "ptr", "pointer"]
            .iter()
            .any(|part| name.to_lowercase().contains(part));
        for offset in
            (0..count).map(|at| start + *offset as usize + at as usize * layout.stride as usize)
        {
            match layout.element {
                ElementType::Pointer => found.push((name.clone(), offset)),
                ElementType::Uint64 if is_named_so => found.push((name.clone(), offset)),
                _ if found.len() < MOST_BUFFERS * MOST_BUFFERS => {
                    find(&layout.members, offset, found)
                }
                _ => {}
            }
        }
    }
}

impl Plan {
    /// For a device that can follow them.
    pub fn supply_addresses(&mut self, subject: &Subject) {
        if !matches!(self.obstacle, Some(Unsupported::BufferAddresses)) {
            return;
        }
        let (interface, first) = (&subject.variant.interface, self.parts.len());
        let bound = (interface.bindings.iter().zip(&self.job.slots))
            .map(|(binding, slot)| (slot.resources.first().copied(), &binding.members));
        for (holder, members) in
            Vec::from_iter([(None, &interface.push_constants)].into_iter().chain(bound))
        {
            let mut found = Vec::new();
            find(members, 0, &mut found);
            for (name, offset) in found {
                let target = first + self.job.addresses.len() % MOST_BUFFERS;
                self.job.addresses.push(Link {
                    holder,
                    offset,
                    target,
                });
                if target == self.parts.len() {
                    self.add_pointee(format!("*{name}"));
                }
            }
        }
        self.obstacle = self.over_limits();
    }

    /// The manifest does not say what an address points at, so it is taken for words.
    fn add_pointee(&mut self, name: String) {
        self.parts.push(Part {
            shape: Shape::Array {
                length: None,
                stride: 4,
                inner: Box::new(Shape::Scalar(Scalar::Uint(4))),
            },
            views: Vec::new(),
            control: false,
            read: true,
            seed: 1 << 62 | self.parts.len() as u64,
        });
        self.job.resources.push(Resource {
            name,
            kind: Kind::Buffer,
            size: BUFFER_BYTES,
            output: true,
            is_exact: false,
        });
    }
}
