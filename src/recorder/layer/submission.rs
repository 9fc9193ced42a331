//! Follows a capture from its command buffer, through a queue, to the spool.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::capture::{Capture, Groups, REPEATS, wanted};
use super::commands::CommandBuffer;
use super::resolve::{Bound, Resolver, Source, addressed_in, of_address};
use super::state::{Pending, State};
use crate::recorder::spool::{Dispatch, Entry, Keep, Miss, Resource, Tally};

/// From this length of the spool on, no more contents are copied.
const MOST_SPOOL_BYTES: u64 = 4 << 30;

impl State {
    /// Comes before a dispatch is recorded, and gives what must follow it.
    pub unsafe fn start_dispatch(
        &mut self,
        handle: vk::CommandBuffer,
        groups: Groups,
    ) -> Option<Arc<Capture>> {
        let capture = self.capture(handle, groups);
        let commands = self.command_buffers.get_mut(&handle)?;
        commands.tally.dispatches += 1;
        let capture = Arc::new(
            capture
                .inspect_err(|&miss| commands.tally.miss(miss))
                .ok()??,
        );
        *commands.signatures.entry(capture.signature).or_default() += 1;
        commands.captures.push(capture.clone());
        capture.before_dispatch(handle);
        Some(capture)
    }

    /// `None` for a dispatch that adds nothing to those before it.
    unsafe fn capture(
        &mut self,
        handle: vk::CommandBuffer,
        groups: Groups,
    ) -> Result<Option<Capture>, Miss> {
        let commands = self.command_buffers.get(&handle).ok_or(Miss::Fault)?;
        let pipeline = commands.pipeline.clone()?;
        if commands.is_conditional {
            return Err(Miss::Conditional);
        } else if self.protected_pools.contains(&commands.pool) {
            return Err(Miss::Protected);
        }
        let interface = pipeline.code.interface().ok_or(Miss::NoModule)?;
        let (resources, may_change) = Resolver {
            interface,
            sets: &commands.sets,
            descriptors: &self.descriptors,
            objects: &self.objects,
        }
        .resources(&commands.push)?;
        let size = resources
            .iter()
            .map(|bound| wanted(bound, self.keep.max(Keep::Inputs))[0])
            .sum();
        let mut capture = Capture::new(
            self.calls.clone(),
            pipeline,
            commands.push.clone(),
            groups,
            resources,
        );
        let history = self.histories.entry(capture.pipeline.key).or_default();
        let repeats: u32 = [&history.submitted, &commands.signatures]
            .iter()
            .filter_map(|counts| counts.get(&capture.signature))
            .sum();
        let Some(allowance) = (repeats < REPEATS)
            .then(|| history.allowance(size))
            .flatten()
        else {
            return Ok(None);
        };
        capture.sets = may_change.then(|| commands.sets.clone());
        capture.is_simultaneous = commands.is_simultaneous;
        let can_copy_groups = matches!(groups, Groups::Indirect(buffer, _) if self.objects.buffers.get(&buffer).is_some_and(|buffer| buffer.can_copy));
        capture.take_room(
            &mut self.staging,
            self.keep,
            if self.spool.length() < MOST_SPOOL_BYTES {
                allowance
            } else {
                0
            },
            can_copy_groups,
        );
        Ok(Some(capture))
    }

    pub fn execute(&mut self, primary: vk::CommandBuffer, secondaries: &[vk::CommandBuffer]) {
        for secondary in secondaries
            .iter()
            .filter(|&&secondary| secondary != primary)
        {
            if let [Some(primary), Some(secondary)] =
                self.command_buffers.get_disjoint_mut([&primary, secondary])
            {
                primary.captures.extend(secondary.captures.iter().cloned());
                primary.tally.add(&secondary.tally);
            }
        }
    }

    /// Comes before the driver has the commands, so that a dispatch which brings the application down is recorded.
    pub unsafe fn submit(
        &mut self,
        queue: vk::Queue,
        handles: impl Iterator<Item = vk::CommandBuffer>,
    ) -> io::Result<()> {
        self.harvest(|_| false)?;
        let mut tally = Tally::default();
        for handle in handles {
            let Some(commands) = self.command_buffers.get(&handle) else {
                continue;
            };
            tally.add(&commands.tally);
            for capture in commands.captures.clone() {
                self.submit_capture(queue, capture)?;
            }
        }
        if tally == Tally::default() {
            Ok(())
        } else {
            self.spool.entry(&Entry::Tally(tally))
        }
    }

    unsafe fn submit_capture(&mut self, queue: vk::Queue, capture: Arc<Capture>) -> io::Result<()> {
        if let Some(pending) = self
            .pending
            .iter_mut()
            .find(|pending| Arc::ptr_eq(&pending.capture, &capture))
        {
            // Its copies are being made again, perhaps on two queues.
            pending.queue = if pending.queue == queue {
                queue
            } else {
                vk::Queue::null()
            };
            return Ok(());
        }
        let earlier = capture.submissions.load(Ordering::Relaxed);
        if earlier >= REPEATS {
            return Ok(());
        }
        capture.submissions.store(earlier + 1, Ordering::Relaxed);
        *self
            .histories
            .entry(capture.pipeline.key)
            .or_default()
            .submitted
            .entry(capture.signature)
            .or_default() += 1;
        let changed = self.changed_resources(&capture);
        let bounds = changed.as_ref().map_or_else(
            || Vec::from_iter(capture.resources.iter().map(|copied| &copied.bound)),
            |changed| changed.iter().collect(),
        );
        let resources = bounds
            .into_iter()
            .map(|bound| self.with_inline_bytes(bound))
            .collect::<io::Result<_>>()?;
        self.written += 1;
        self.write_dispatch(
            self.written,
            &capture,
            if let Groups::Direct(groups) = capture.groups {
                Some(groups)
            } else {
                None
            },
            resources,
        )?;
        if changed.is_none()
            && capture.event != vk::Event::null()
            && (earlier == 0 || self.calls.reset_event(capture.event).is_ok())
        {
            self.pending.push(Pending {
                number: self.written,
                capture,
                queue,
            });
        }
        Ok(())
    }

    /// What its descriptors name now, if that is not what they named when it was recorded.
    fn changed_resources(&self, capture: &Capture) -> Option<Vec<Bound>> {
        let resolver = Resolver {
            interface: capture.pipeline.code.interface()?,
            sets: capture.sets.as_ref()?,
            descriptors: &self.descriptors,
            objects: &self.objects,
        };
        let (now, _) = resolver.resources(&capture.push).ok()?;
        let is_same = {
            let mut then = capture.resources.iter();
            // One that has been destroyed since is not used.
            now.iter()
                .all(|bound| then.any(|copied| copied.bound.resource == bound.resource))
        };
        (!is_same).then_some(now)
    }

    fn with_inline_bytes(&mut self, bound: &Bound) -> io::Result<Resource> {
        let before = match &bound.source {
            Some(Source::Inline(bytes)) if self.keep > Keep::Nothing => {
                Some(self.spool.bytes(bytes)?)
            }
            _ => None,
        };
        Ok(Resource {
            before,
            ..bound.resource.clone()
        })
    }

    fn write_dispatch(
        &mut self,
        number: u64,
        capture: &Capture,
        groups: Option<[u32; 3]>,
        resources: Vec<Resource>,
    ) -> io::Result<()> {
        let code = &capture.pipeline.code;
        let module = match code.in_spool.get() {
            Some(&span) => span,
            None => self
                .spool
                .bytes(&code.module.to_bytes())
                .map(|span| *code.in_spool.get_or_init(|| span))?,
        };
        self.spool.entry(&Entry::Dispatch(
            number,
            Dispatch {
                module,
                setup: capture.pipeline.setup.clone(),
                push: capture.push.clone(),
                groups,
                resources,
            },
        ))
    }

    /// Writes the captures whose copies have been made. Where a command buffer can run twice at once, its event does not
    /// show that, so `is_at_rest` must.
    pub unsafe fn harvest(&mut self, is_at_rest: impl Fn(&Pending) -> bool) -> io::Result<()> {
        let calls = self.calls.clone();
        let is_done = |pending: &mut Pending| {
            (!pending.capture.is_simultaneous || is_at_rest(pending))
                && calls.get_event_status(pending.capture.event) == Ok(true)
        };
        for Pending {
            number, capture, ..
        } in Vec::from_iter(self.pending.extract_if(.., is_done))
        {
            self.write_contents(number, &capture)?;
        }
        Ok(())
    }

    unsafe fn write_contents(&mut self, number: u64, capture: &Capture) -> io::Result<()> {
        let mut resources = Vec::new();
        let mut reached = Vec::new();
        for copied in &capture.resources {
            let mut resource = self.with_inline_bytes(&copied.bound)?;
            for (piece, span) in [
                (&copied.before, &mut resource.before),
                (&copied.after, &mut resource.after),
            ] {
                let Some(mut bytes) = piece.as_ref().map(|piece| piece.bytes().to_vec()) else {
                    continue;
                };
                if let Some(Source::Image { is_bgra: true, .. }) = copied.bound.source {
                    bytes.chunks_exact_mut(4).for_each(|texel| texel.swap(0, 2));
                }
                *span = Some(self.spool.bytes(&bytes)?);
            }
            if let Some(piece) = copied.before.as_ref().filter(|_| {
                capture
                    .pipeline
                    .code
                    .interface()
                    .is_some_and(|interface| interface.follows_addresses)
            }) {
                reached.extend(addressed_in(piece.bytes(), &self.objects));
            }
            resources.push(resource);
        }
        // Only now is it known where the addresses in the buffers lead.
        for bound in reached.iter().filter_map(|buffer| of_address(buffer)) {
            if resources
                .iter()
                .all(|known| known.place != bound.resource.place)
            {
                resources.push(bound.resource);
            }
        }
        let groups = match capture.groups {
            Groups::Direct(groups) => Some(groups),
            Groups::Indirect(..) => capture.indirect.as_ref().map(|piece| {
                std::array::from_fn(|axis| u32::from_ne_bytes(piece.bytes().as_chunks().0[axis]))
            }),
        };
        self.write_dispatch(number, capture, groups, resources)
    }

    /// Comes before command buffers are reset or freed, which shows that they are not running.
    pub unsafe fn release(
        &mut self,
        handles: &[vk::CommandBuffer],
        are_freed: bool,
    ) -> io::Result<()> {
        let released = Vec::from_iter(
            handles
                .iter()
                .filter_map(|handle| Some((*handle, self.command_buffers.remove(handle)?))),
        );
        self.command_buffers.extend(
            released
                .iter()
                .filter(|_| !are_freed)
                .map(|(handle, old)| (*handle, CommandBuffer::new(old.pool))),
        );
        let is_last_holder = |pending: &Pending| {
            let held = released
                .iter()
                .flat_map(|(_, old)| &old.captures)
                .filter(|capture| Arc::ptr_eq(capture, &pending.capture));
            held.count() + 1 == Arc::strong_count(&pending.capture)
        };
        self.harvest(is_last_holder)
    }

    pub unsafe fn release_pool(
        &mut self,
        pool: vk::CommandPool,
        is_destroyed: bool,
    ) -> io::Result<()> {
        let handles = Vec::from_iter(
            self.command_buffers
                .iter()
                .filter(|(_, commands)| commands.pool == pool)
                .map(|(&handle, _)| handle),
        );
        self.protected_pools
            .retain(|&other| other != pool || !is_destroyed);
        self.release(&handles, is_destroyed)
    }
}
