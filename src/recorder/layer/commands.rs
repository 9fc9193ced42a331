//! What a command buffer has bound, as far as it has been recorded.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::capture::Capture;
use super::descriptors::{BoundSet, BoundSets, Descriptors, Set, Update};
use super::objects::Objects;
use super::pipelines::Pipeline;
use crate::recorder::spool::{Miss, Tally};

pub struct CommandBuffer {
    pub pool: vk::CommandPool,
    pub pipeline: Result<Arc<Pipeline>, Miss>,
    pub sets: BoundSets,
    pub push: Vec<u8>,
    /// Whether it may be submitted again while it runs.
    pub is_simultaneous: bool,
    pub is_conditional: bool,
    /// Its own, and those of the secondary buffers that it runs.
    pub captures: Vec<Arc<Capture>>,
    /// How often it has captured each signature.
    pub signatures: FxHashMap<u64, u32>,
    pub tally: Tally,
}

impl CommandBuffer {
    pub fn new(pool: vk::CommandPool) -> Self {
        Self {
            pool,
            pipeline: Err(Miss::NoModule),
            sets: BoundSets::new(),
            push: Vec::new(),
            is_simultaneous: false,
            is_conditional: false,
            captures: Vec::new(),
            signatures: FxHashMap::default(),
            tally: Tally::default(),
        }
    }

    pub fn bind_sets(
        &mut self,
        first: u32,
        handles: &[vk::DescriptorSet],
        offsets: &[u32],
        descriptors: &Descriptors,
    ) {
        let mut offsets = offsets.iter().copied();
        for (number, handle) in (first..).zip(handles) {
            let bindings = descriptors
                .sets
                .get(handle)
                .into_iter()
                .flat_map(|set| set.layout.iter());
            let dynamic = bindings
                .filter(|(_, binding)| binding.is_dynamic())
                .flat_map(|(&number, binding)| {
                    (0..binding.count).map(move |element| (number, element))
                });
            self.sets.insert(
                number,
                BoundSet::Pooled(*handle, dynamic.zip(&mut offsets).collect()),
            );
        }
    }

    pub unsafe fn push_descriptors(
        &mut self,
        layout: vk::PipelineLayout,
        number: u32,
        updates: impl Iterator<Item = Update>,
        descriptors: &Descriptors,
        objects: &Objects,
    ) {
        let before = self.sets.remove(&number);
        let Some(layout) = descriptors
            .pipeline_layouts
            .get(&layout)
            .and_then(|layouts| layouts.get(number as usize)?.clone())
        else {
            return;
        };
        let mut set = Set::new(layout);
        if let Some(BoundSet::Pushed(before)) = before {
            set.descriptors.extend(before.descriptors);
        }
        for update in updates {
            set.update(update, objects);
        }
        self.sets.insert(number, BoundSet::Pushed(set));
    }

    pub fn push_constants(&mut self, offset: u32, bytes: &[u8]) {
        let place = offset as usize..offset as usize + bytes.len();
        self.push.resize(self.push.len().max(place.end), 0);
        self.push[place].copy_from_slice(bytes);
    }
}
