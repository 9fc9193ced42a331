//! All that the layer knows of one device.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::capture::{Capture, History};
use super::commands::CommandBuffer;
use super::descriptors::Descriptors;
use super::objects::Objects;
use super::pipelines::Pipelines;
use super::staging::Staging;
use super::traits::Traits;
use crate::recorder::spool::{Entry, FOLDER_VARIABLE, KEEP_VARIABLE, Keep, Miss, Tally, Writer};

/// A dispatch that has been submitted, and whose copies have not been read.
pub struct Pending {
    pub number: u64,
    pub capture: Arc<Capture>,
    pub queue: vk::Queue,
}

pub struct State {
    pub calls: Arc<ash::Device>,
    pub keep: Keep,
    pub spool: Writer,
    pub has_failed: bool,
    pub objects: Objects,
    pub descriptors: Descriptors,
    pub pipelines: Pipelines,
    pub command_buffers: FxHashMap<vk::CommandBuffer, CommandBuffer>,
    pub protected_pools: Vec<vk::CommandPool>,
    pub staging: Staging,
    /// By the key of a pipeline.
    pub histories: FxHashMap<u64, History>,
    pub pending: Vec<Pending>,
    /// The dispatches that have been written.
    pub written: u64,
}

impl State {
    pub unsafe fn new(calls: ash::Device, traits: &Traits) -> Option<Self> {
        let keep = std::env::var(KEEP_VARIABLE).ok()?.parse().ok()?;
        let spool = Writer::create(Path::new(&std::env::var_os(FOLDER_VARIABLE)?))
            .inspect_err(|error| complain(&error.to_string()))
            .ok()?;
        let calls = Arc::new(calls);
        Some(Self {
            staging: Staging::new(
                calls.clone(),
                traits
                    .instance
                    .get_physical_device_memory_properties(traits.physical),
            ),
            calls,
            keep,
            spool,
            has_failed: false,
            objects: Objects::default(),
            descriptors: Descriptors::default(),
            pipelines: Pipelines::default(),
            command_buffers: FxHashMap::default(),
            protected_pools: Vec::new(),
            histories: FxHashMap::default(),
            pending: Vec::new(),
            written: 0,
        })
    }

    pub fn fail(&mut self, cause: &str) {
        self.has_failed = true;
        complain(cause);
        let mut tally = Tally::default();
        tally.miss(Miss::Fault);
        // The spool may be what has failed.
        _ = self.spool.entry(&Entry::Tally(tally));
    }
}

fn complain(cause: &str) {
    _ = writeln!(
        std::io::stderr(),
        "spvkiln: the layer records no more: {cause}"
    );
}
