//! The bytes of one run: push constants, resources and shared variables.

use super::event::{Holder, Mark};
use crate::devices::simulator::address::{self, FIRST_RESOURCE_REGION};
use crate::devices::simulator::number::Primitive;
use crate::devices::simulator::program::{Class, Program};
use crate::dispatch::data::{Change, Format, changes};
use crate::dispatch::job::{Job, Kind, Run, Sampler, Written};
use std::collections::BTreeMap;

pub struct Store {
    pub holder: Holder,
    pub class: Class,
    pub bytes: Vec<u8>,
    /// For shared memory, one for each byte.
    pub marks: Vec<Mark>,
    pub is_writable: bool,
    /// Whether its bytes can change, through it or through a resource that overlaps it.
    pub is_watched: bool,
    /// The holder and the offset under which all that overlap it know its first byte.
    pub origin: (Holder, usize),
    /// The stores that overlap it, each with what to add to an offset for that one.
    mirrors: Vec<(usize, i64)>,
    pub has_changed: bool,
    /// For an output of a mesh or task stage, what was stored at each offset.
    pub handed_on: Option<BTreeMap<usize, Primitive>>,
    /// The format and the extent of an image or a texel buffer.
    pub texels: Option<(Format, [u32; 3])>,
    pub sampler: Sampler,
}

pub struct Memory {
    pub stores: Vec<Store>,
    /// For each region, its store.
    regions: Vec<usize>,
    /// The integers and the floats that the workgroups of a mesh or task stage have handed on.
    handed_on: [Vec<Change>; 2],
}

impl Store {
    fn new(holder: Holder, bytes: Vec<u8>) -> Self {
        Self {
            holder,
            class: if matches!(holder, Holder::Shared(_)) {
                Class::Shared
            } else {
                Class::Buffer
            },
            bytes,
            marks: Vec::new(),
            is_writable: false,
            is_watched: false,
            origin: (holder, 0),
            mirrors: Vec::new(),
            has_changed: false,
            handed_on: None,
            texels: None,
            sampler: Sampler::default(),
        }
    }

    /// `offset`, if `size` bytes from there lie inside.
    #[inline]
    pub fn holds(&self, offset: i64, size: usize) -> Option<usize> {
        usize::try_from(offset)
            .ok()
            .filter(|offset| offset + size <= self.bytes.len())
    }

    #[inline]
    pub fn read(&self, offset: usize, size: usize) -> u64 {
        match self.bytes[offset..][..size] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            ref bytes => bytes
                .iter()
                .rfold(0, |sum, &byte| sum << 8 | u64::from(byte)),
        }
    }

    #[inline]
    pub fn mark(&self, offset: usize, size: usize) -> Mark {
        let marks = self.marks.get(offset..offset + size);
        marks.map_or(Mark::NONE, |marks| marks[0].max(marks[size - 1]))
    }

    #[inline]
    pub fn write(&mut self, offset: usize, size: usize, stored: u64) {
        self.has_changed = true;
        self.bytes[offset..][..size].copy_from_slice(&stored.to_le_bytes()[..size]);
    }
}

/// The resource that an address points into, directly or through a descriptor.
pub fn resource_at(job: &Job, address: u64) -> Option<usize> {
    let descriptors = job
        .slots
        .iter()
        .flat_map(|slot| slot.resources.iter().copied());
    let mut regions = (0..job.resources.len()).chain(descriptors);
    regions.nth(address::region(address).checked_sub(FIRST_RESOURCE_REGION)?)
}

impl Memory {
    pub fn new(program: &Program, job: &Job, run: &Run) -> Self {
        let mut stores = vec![
            Store::new(Holder::Nothing, Vec::new()),
            Store::new(Holder::PushConstants, run.push.clone()),
        ];
        for (index, (resource, contents)) in job.resources.iter().zip(&run.contents).enumerate() {
            let mut store = Store::new(Holder::Resource(index), contents.after(resource.size, &[]));
            store.is_writable = resource.output;
            store.sampler = resource.sampler;
            let own = resource.overlap.map_or(0, |overlap| overlap.offset);
            for (other, offset) in job.sharers(index) {
                store.is_watched |= job.resources[other].output;
                store.mirrors.extend(
                    (other != index)
                        .then_some((FIRST_RESOURCE_REGION + other, own as i64 - offset as i64)),
                );
            }
            store.origin = (
                Holder::Resource(resource.overlap.map_or(index, |overlap| overlap.first)),
                own,
            );
            store.texels = match resource.kind {
                Kind::TexelBuffer(format) | Kind::Attribute { format, .. } => {
                    Some((format, [(resource.size / format.size()) as u32, 1, 1]))
                }
                _ => resource
                    .picture()
                    .map(|picture| (picture.format, picture.extent)),
            };
            if store.texels.is_some() {
                store.class = Class::Image;
            }
            stores.push(store);
        }
        let store_of = |resource: usize| FIRST_RESOURCE_REGION + resource;
        for link in &job.addresses {
            let holder = &mut stores[link.holder.map_or(address::PUSH_REGION, store_of)];
            if let Some(bytes) = holder.bytes.get_mut(link.offset..link.offset + 8) {
                bytes.copy_from_slice(
                    &(address::start(store_of(link.target)) + link.distance as u64).to_le_bytes(),
                );
            }
        }
        let mut regions = Vec::from_iter(0..stores.len());
        for slot in &job.slots {
            regions.extend(slot.resources.iter().copied().map(store_of));
        }
        for (index, variable) in program.shared.iter().enumerate() {
            regions.push(stores.len());
            stores.push(Store {
                marks: vec![Mark::NONE; variable.size],
                is_writable: true,
                is_watched: true,
                handed_on: variable.is_output.then(BTreeMap::new),
                ..Store::new(Holder::Shared(index), vec![0; variable.size])
            });
        }
        Self {
            stores,
            regions,
            handed_on: Default::default(),
        }
    }

    pub fn forget_shared(&mut self, program: &Program) {
        let first = self.stores.len() - program.shared.len();
        for (store, variable) in self.stores[first..].iter_mut().zip(&program.shared) {
            store.bytes.fill(0);
            store.marks.fill(if variable.starts_as_zero {
                Mark::NONE
            } else {
                Mark::UNSET
            });
        }
    }

    pub fn keep_outputs(&mut self) {
        for index in 0..self.stores.len() {
            let stored = self.stores[index].handed_on.as_mut().map(std::mem::take);
            for (offset, primitive) in stored.into_iter().flatten() {
                let value = self.stores[index].read(offset, primitive.size());
                self.hand_on(offset, primitive, primitive.decode(value));
            }
        }
    }

    pub fn hand_on(&mut self, offset: usize, primitive: Primitive, value: u64) {
        self.handed_on[usize::from(matches!(primitive, Primitive::Float(_)))].push(Change {
            offset,
            bytes: value.to_le_bytes().into(),
        });
    }

    /// The store that an address points into; the empty one if there is none.
    #[inline]
    pub fn at(&mut self, address: u64) -> &mut Store {
        let store = self.regions.get(address::region(address)).copied();
        &mut self.stores[store.unwrap_or(address::NULL_REGION)]
    }

    /// Copies what was just written in the store of `address` to all that overlap it.
    #[inline]
    pub fn mirror(&mut self, address: u64, offset: usize, size: usize) {
        let from = self.regions[address::region(address)];
        for mirror in 0..self.stores[from].mirrors.len() {
            let (to, shift) = self.stores[from].mirrors[mirror];
            for offset in offset..offset + size {
                let byte = self.stores[from].bytes[offset];
                if let Some(there) = self.stores[to].holds(offset as i64 + shift, 1) {
                    self.stores[to].write(there, 1, byte.into());
                }
            }
        }
    }

    pub fn resource(&mut self, index: usize) -> &mut Store {
        &mut self.stores[FIRST_RESOURCE_REGION + index]
    }

    /// Whether any resource was written to, even with the bytes that it held.
    pub fn has_written(&self) -> bool {
        self.stores
            .iter()
            .any(|store| store.has_changed && matches!(store.holder, Holder::Resource(_)))
    }

    pub fn written(&self, run: &Run) -> Written {
        let resources = self.stores[FIRST_RESOURCE_REGION..]
            .iter()
            .zip(&run.contents);
        let written = resources.map(|(store, before)| {
            if store.has_changed && store.is_writable {
                changes(&before.after(store.bytes.len(), &[]), &store.bytes)
            } else {
                Vec::new()
            }
        });
        let has_handed_on = self.handed_on.iter().any(|values| !values.is_empty());
        let handed_on = has_handed_on.then(|| self.handed_on.clone());
        written.chain(handed_on.into_iter().flatten()).collect()
    }
}
