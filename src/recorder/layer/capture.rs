//! Decides whether a dispatch is worth keeping, and adds the commands that copy its resources.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stages};
use rustc_hash::FxHashMap;

use super::descriptors::BoundSets;
use super::pipelines::{Pipeline, hash};
use super::resolve::{Bound, Source};
use super::staging::{Piece, Staging};
use crate::recorder::spool::Keep;

/// Dispatches that look alike may differ in their contents, so this many of them are kept.
pub const REPEATS: u32 = 4;
/// After so many of one pipeline, only ones that are smaller than all before are kept.
const MOST_CAPTURES: u32 = 512;
/// What is copied for one dispatch. A pipeline may have more twice, until one of its dispatches has been kept whole.
const USUAL_BYTES: u64 = 1 << 20;
const LARGE_BYTES: u64 = 16 << 20;

/// What has been kept of one pipeline.
#[derive(Default)]
pub struct History {
    /// How often each signature has been submitted.
    pub submitted: FxHashMap<u64, u32>,
    captures: u32,
    smallest: Option<u64>,
    large: u32,
    has_whole: bool,
}

impl History {
    /// How many bytes to copy of a dispatch that has `size`, if it is to be kept at all.
    pub fn allowance(&mut self, size: u64) -> Option<u64> {
        if self.captures >= MOST_CAPTURES && self.smallest.is_some_and(|smallest| smallest <= size)
        {
            return None;
        }
        self.captures += 1;
        self.smallest = Some(self.smallest.map_or(size, |smallest| smallest.min(size)));
        self.has_whole |= size <= USUAL_BYTES;
        let is_large = !self.has_whole && self.large < 2 && size <= LARGE_BYTES;
        self.large += u32::from(is_large);
        Some(if is_large { LARGE_BYTES } else { USUAL_BYTES })
    }
}

#[derive(Clone, Copy, Hash)]
pub enum Groups {
    Direct([u32; 3]),
    Indirect(vk::Buffer, u64),
}

pub struct Copied {
    pub bound: Bound,
    pub before: Option<Piece>,
    pub after: Option<Piece>,
}

pub struct Capture {
    calls: Arc<ash::Device>,
    pub pipeline: Arc<Pipeline>,
    pub signature: u64,
    pub push: Vec<u8>,
    pub groups: Groups,
    pub indirect: Option<Piece>,
    pub resources: Vec<Copied>,
    /// What was bound, if a descriptor may change before it is submitted.
    pub sets: Option<BoundSets>,
    pub is_simultaneous: bool,
    /// The device sets it after the last copy. It is null if there is none.
    pub event: vk::Event,
    pub submissions: AtomicU32,
}

impl Drop for Capture {
    fn drop(&mut self) {
        // SAFETY: every command buffer that sets the event holds the capture.
        unsafe { self.calls.destroy_event(self.event, None) };
    }
}

/// What tells dispatches of one pipeline apart before their contents are known. A uniform buffer in another place is
/// likely to hold other values.
pub fn signature(pipeline: &Pipeline, push: &[u8], groups: Groups, resources: &[Bound]) -> u64 {
    let is_small = |bound: &Bound| !bound.writes && bound.resource.size <= 1024;
    let described = Vec::from_iter(resources.iter().map(|bound| {
        (
            bound.resource.size,
            bound.resource.extent,
            bound.resource.memory.filter(|_| is_small(bound)),
        )
    }));
    hash((pipeline.key, push, groups, described))
}

/// The bytes of a resource that are to be copied before the dispatch, and after it.
pub fn wanted(bound: &Bound, keep: Keep) -> [u64; 2] {
    let size = if matches!(
        bound.source,
        Some(Source::Buffer { .. } | Source::Image { .. })
    ) {
        bound.resource.size
    } else {
        0
    };
    match keep {
        Keep::Nothing => [0, 0],
        Keep::Inputs => [if bound.reads { size } else { 0 }, 0],
        Keep::Results => [size, if bound.writes { size } else { 0 }],
    }
}

impl Capture {
    /// It has no room for copies yet.
    pub fn new(
        calls: Arc<ash::Device>,
        pipeline: Arc<Pipeline>,
        push: Vec<u8>,
        groups: Groups,
        resources: Vec<Bound>,
    ) -> Self {
        Self {
            calls,
            signature: signature(&pipeline, &push, groups, &resources),
            pipeline,
            push,
            groups,
            indirect: None,
            resources: resources
                .into_iter()
                .map(|bound| Copied {
                    bound,
                    before: None,
                    after: None,
                })
                .collect(),
            sets: None,
            is_simultaneous: false,
            event: vk::Event::null(),
            submissions: AtomicU32::new(0),
        }
    }

    /// Takes room for the smallest resources first. Results are kept only if all inputs are.
    pub unsafe fn take_room(
        &mut self,
        staging: &mut Staging,
        keep: Keep,
        mut allowance: u64,
        can_copy_groups: bool,
    ) {
        let mut by_size = Vec::from_iter(&mut self.resources);
        by_size.sort_by_key(|copied| copied.bound.resource.size);
        let is_whole = by_size
            .iter()
            .map(|copied| wanted(&copied.bound, keep)[0])
            .sum::<u64>()
            <= allowance;
        for copied in by_size {
            let [before, after] = wanted(
                &copied.bound,
                if is_whole {
                    keep
                } else {
                    keep.min(Keep::Inputs)
                },
            );
            if (1..=allowance).contains(&before) {
                allowance -= before;
                copied.before = staging.take(before);
                copied.after = (after > 0).then(|| staging.take(after)).flatten();
            }
        }
        self.indirect = can_copy_groups.then(|| staging.take(12)).flatten();
        if self.indirect.is_some() || self.resources.iter().any(|copied| copied.before.is_some()) {
            self.event = self
                .calls
                .create_event(&vk::EventCreateInfo::default(), None)
                .unwrap_or_default();
        }
    }

    pub unsafe fn before_dispatch(&self, commands: vk::CommandBuffer) {
        self.copy(
            commands,
            |copied| copied.before.as_ref(),
            self.indirect.as_ref(),
        );
    }

    pub unsafe fn after_dispatch(&self, commands: vk::CommandBuffer) {
        self.copy(commands, |copied| copied.after.as_ref(), None);
        if self.event != vk::Event::null() {
            self.calls
                .cmd_set_event(commands, self.event, Stages::ALL_COMMANDS);
        }
    }

    unsafe fn copy(
        &self,
        commands: vk::CommandBuffer,
        piece: fn(&Copied) -> Option<&Piece>,
        indirect: Option<&Piece>,
    ) {
        let copies = Vec::from_iter(
            self.resources
                .iter()
                .filter_map(|copied| Some((copied.bound.source.as_ref()?, piece(copied)?))),
        );
        if self.event == vk::Event::null() || (copies.is_empty() && indirect.is_none()) {
            return;
        }
        let copy_buffer = |from, offset, to: &Piece| {
            self.calls.cmd_copy_buffer(
                commands,
                from,
                to.buffer(),
                &[vk::BufferCopy {
                    src_offset: offset,
                    dst_offset: to.offset,
                    size: to.size,
                }],
            )
        };
        self.barrier(commands, &[]);
        if let (Groups::Indirect(from, offset), Some(to)) = (self.groups, indirect) {
            copy_buffer(from, offset, to);
        }
        for (source, to) in copies {
            match *source {
                Source::Buffer { handle, offset, .. } => copy_buffer(handle, offset, to),
                Source::Image {
                    handle,
                    layout,
                    part,
                    extent,
                    ..
                } => {
                    let region = vk::BufferImageCopy::default()
                        .buffer_offset(to.offset)
                        .image_subresource(part)
                        .image_extent(extent);
                    let for_copying = if layout == vk::ImageLayout::GENERAL {
                        layout
                    } else {
                        vk::ImageLayout::TRANSFER_SRC_OPTIMAL
                    };
                    self.change_layout(commands, handle, part, [layout, for_copying]);
                    self.calls.cmd_copy_image_to_buffer(
                        commands,
                        handle,
                        for_copying,
                        to.buffer(),
                        &[region],
                    );
                    self.change_layout(commands, handle, part, [for_copying, layout]);
                }
                Source::Inline(_) => {}
            }
        }
        self.barrier(commands, &[]);
    }

    unsafe fn change_layout(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        part: vk::ImageSubresourceLayers,
        [from, to]: [vk::ImageLayout; 2],
    ) {
        let range = vk::ImageSubresourceRange {
            aspect_mask: part.aspect_mask,
            base_mip_level: part.mip_level,
            level_count: 1,
            base_array_layer: part.base_array_layer,
            layer_count: part.layer_count,
        };
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(range)
            .old_layout(from)
            .new_layout(to)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        if from != to {
            self.barrier(commands, &[barrier]);
        }
    }

    unsafe fn barrier(&self, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier]) {
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        self.calls.cmd_pipeline_barrier(
            commands,
            Stages::ALL_COMMANDS,
            Stages::ALL_COMMANDS | Stages::HOST,
            Default::default(),
            &[memory],
            &[],
            images,
        );
    }
}
