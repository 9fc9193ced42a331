//! Applies what a case says of its resources beside their values: sizes, samplers, overlaps and addresses.

use super::bind::blame;
use super::binder::Binder;
use super::case::Located;
use super::error::{CaseError, Fault};
use crate::dispatch::data::Contents;
use crate::dispatch::job::{Kind, Link, Overlap};
use crate::dispatch::limits::{RESOURCE_BYTES, RUN_BYTES};
use crate::scenarios::guesses::unknown_contents;
use crate::scenarios::scenario::{Aspect, Origin, Origins};

impl Binder<'_> {
    /// Does something with the resource of this name, and blames any fault on the name.
    fn with<T>(
        &mut self,
        name: &Located<String>,
        work: impl FnOnce(&mut Self, usize) -> Result<T, Fault>,
    ) -> Result<T, CaseError> {
        let result = self
            .names
            .resource(name)
            .map_err(Fault::from)
            .and_then(|index| work(self, index));
        blame(&name.value, &name.location, result)
    }

    pub(super) fn describe_resources(&mut self) -> Result<(), CaseError> {
        let (case, job) = (self.case, &mut self.plan.job);
        for slot in job.slots.iter().filter(|slot| {
            job.runtime
                .literal_sampler((slot.set, slot.binding))
                .is_none()
        }) {
            for &index in &slot.resources {
                job.resources[index].sampler.is_linear = case.linear_filter;
            }
        }
        for (name, sampler) in &case.layout.samplers {
            self.with(name, |binder, index| {
                binder.plan.job.resources[index].sampler = *sampler;
                Ok(())
            })?;
        }
        for (name, wished) in &case.layout.formats {
            self.with(name, |binder, index| {
                match binder.plan.job.resources[index].format() {
                    Some(format) if format == *wished => Ok(()),
                    Some(format) => Err(Fault::Format(format)),
                    None => Err(Fault::NoImage),
                }
            })?;
        }
        for (name, size) in &case.layout.byte_sizes {
            self.with(name, |binder, index| {
                let resource = &mut binder.plan.job.resources[index];
                let least = match resource.kind {
                    Kind::Buffer => 1,
                    Kind::TexelBuffer(format) => format.size(),
                    _ => return Err(Fault::ByteSize),
                };
                resource.size = usize::try_from(*size)
                    .ok()
                    .filter(|size| (least..=RESOURCE_BYTES).contains(size))
                    .ok_or(Fault::ByteSize)?;
                binder.settle(index)
            })?;
        }
        Ok(())
    }

    pub(super) fn join_overlaps(&mut self) -> Result<(), CaseError> {
        for members in &self.case.layout.overlaps {
            let mut indexes = Vec::new();
            for (name, _) in members {
                indexes.push(self.with(name, |_, index| Ok(index))?);
            }
            let first = indexes.iter().copied().min().unwrap_or(0);
            for (name, offset) in members {
                self.with(name, |binder, index| {
                    let resources = &mut binder.plan.job.resources;
                    let picture = resources[index].picture();
                    let is_memory = matches!(
                        resources[index].kind,
                        Kind::Buffer | Kind::TexelBuffer(_) | Kind::Image(_)
                    );
                    if !is_memory
                        || picture != resources[first].picture()
                        || *offset
                            > if picture.is_some() {
                                0
                            } else {
                                RUN_BYTES as u64
                            }
                    {
                        return Err(Fault::Overlap);
                    }
                    let overlap = Overlap {
                        first,
                        offset: *offset as usize,
                    };
                    resources[index]
                        .overlap
                        .replace(overlap)
                        .map_or(Ok(()), |_| Err(Fault::Repeated))
                })?;
            }
        }
        Ok(())
    }

    /// Gives every resource that overlaps another its contents, and guesses those that the case does not know. Gives
    /// where each part of the run comes from, and the indexes of the guessed resources.
    pub(super) fn guess_unknown(&mut self) -> Result<(Origins, Vec<usize>), CaseError> {
        let mut origins = Origins::all(Origin::Given);
        let mut guessed = vec![false; self.states.len()];
        for name in &self.case.layout.unknown {
            let index = self.with(name, |binder, index| {
                binder.states[index]
                    .bytes
                    .as_ref()
                    .map_or(Ok(index), |_| Err(Fault::Repeated))
            })?;
            self.states[index].bytes = Some(unknown_contents(&self.plan, index));
            guessed[index] = true;
            origins = origins.with(
                if self.plan.parts[index].control {
                    Aspect::Uniforms
                } else {
                    Aspect::Data
                },
                Origin::Guessed,
            );
            if !self.states[index].sized {
                origins = origins.with(Aspect::Lengths, Origin::Guessed);
            }
        }
        let job = &self.plan.job;
        for first in (0..guessed.len()).filter(|&index| {
            job.resources[index]
                .overlap
                .is_some_and(|overlap| overlap.first == index)
        }) {
            let mut sharers = job.sharers(first);
            let range =
                |&(index, offset): &(usize, usize)| offset..offset + job.resources[index].size;
            let mut memory = vec![
                0;
                sharers
                    .iter()
                    .map(|sharer| range(sharer).end)
                    .max()
                    .unwrap_or(0)
            ];
            // What is given lies over what is guessed, and that over the zeros and the markers.
            sharers.sort_by_key(|&(index, _)| {
                (
                    self.states[index].bytes.is_some(),
                    !guessed[index],
                    self.plan.parts[index].read,
                )
            });
            for sharer @ &(index, _) in &sharers {
                match &self.states[index].bytes {
                    Some(bytes) => memory[range(sharer)].copy_from_slice(bytes),
                    None => memory[range(sharer)].fill(if self.plan.parts[index].read {
                        0
                    } else {
                        Contents::MARK
                    }),
                }
            }
            for sharer in &sharers {
                self.states[sharer.0].bytes = Some(memory[range(sharer)].to_vec());
            }
        }
        let indexes = (0..guessed.len()).filter(|&index| guessed[index]);
        Ok((origins, indexes.collect()))
    }

    /// Finds the addresses among the inputs, which each device replaces with its own.
    pub(super) fn link_addresses(&mut self) -> Result<(), CaseError> {
        for (name, start) in &self.case.layout.addresses {
            let target = self.with(name, |_, index| Ok(index))?;
            let size = self.plan.job.resources[target].size as u64;
            let held = self
                .states
                .iter()
                .enumerate()
                .filter_map(|(index, state)| Some((Some(index), state.bytes.as_ref()?)));
            for (holder, bytes) in [(None, &self.push)].into_iter().chain(held) {
                for (offset, word) in bytes.array_windows().enumerate().step_by(4) {
                    let distance = u64::from_le_bytes(*word)
                        .checked_sub(*start)
                        .filter(|&distance| distance <= size);
                    self.plan
                        .job
                        .addresses
                        .extend(distance.map(|distance| Link {
                            holder,
                            offset,
                            target,
                            distance: distance as usize,
                        }));
                }
            }
        }
        Ok(())
    }
}
