//! Applies a case to one variant: sizes its resources, fills them, and works out what to expect.

use super::binder::{Binder, State};
use super::case::{Case, DataFile, Entry, Source, Term, Values};
use super::error::{CaseError, Fault};
use super::evaluator::Evaluator;
use super::expectation::{Expectation, Tolerance};
use super::names::{self, Named, Names};
use super::values::{Room, count_of};
use crate::dispatch::data::{Contents, Number, Scalar};
use crate::dispatch::job::{Kind, Run, Work};
use crate::dispatch::limits;
use crate::manifest::{Dimension, EntryPoint};
use crate::scenarios::plan::{Part, Plan};
use crate::scenarios::scenario::Origins;
use crate::scenarios::subject::Subject;
use crate::support::diagnostic::Location;

pub struct Bound {
    /// With the case's one run.
    pub plan: Plan,
    pub expectations: Vec<Expectation>,
    pub tolerance: Tolerance,
    pub origins: Origins,
    /// The indexes of the resources whose contents are guessed.
    pub unknown: Vec<usize>,
}

pub(super) fn blame<T>(
    name: &str,
    location: &Location,
    result: Result<T, Fault>,
) -> Result<T, CaseError> {
    result.map_err(|fault| CaseError {
        name: name.to_owned(),
        location: location.clone().into(),
        fault,
    })
}

fn each(
    items: &[Entry],
    apply: &mut dyn FnMut(&Entry) -> Result<(), Fault>,
) -> Result<(), CaseError> {
    items
        .iter()
        .try_for_each(|item| blame(&item.name, &item.location, apply(item)))
}

/// The specialisation constants that the case runs with.
pub fn constants(
    case: &Case,
    subject: &Subject,
    evaluator: &Evaluator,
    entry: &EntryPoint,
    plan: Plan,
) -> Result<Vec<(u32, Vec<u8>)>, CaseError> {
    let names = &Names::of(&plan);
    let mut binder = Binder::new(case, &subject.variant, evaluator, names, plan);
    each(&case.spec, &mut |item| binder.specialise(item, entry))?;
    Ok(binder.plan.job.constants)
}

pub fn bind(
    case: &Case,
    subject: &Subject,
    evaluator: &Evaluator,
    entry: &EntryPoint,
    plan: Plan,
) -> Result<Bound, CaseError> {
    let names = &Names::of(&plan);
    let mut binder = Binder::new(case, &subject.variant, evaluator, names, plan);
    let named = |item: &Entry, push| names.find(item, push);
    each(&case.spec, &mut |item| binder.specialise(item, entry))?;
    each(&case.push, &mut |item| {
        binder.fill(named(item, true)?, &item.values)
    })?;
    binder.describe_resources()?;
    each(&case.sizes, &mut |item| {
        binder.size(named(item, false)?, &item.values)
    })?;
    each(&case.inputs, &mut |item| {
        binder.fill(named(item, false)?, &item.values)
    })?;
    let groups = match &case.dispatch {
        Some(dispatch) => blame(
            "dispatch",
            &dispatch.location,
            binder.dispatch(&dispatch.value),
        )?,
        None => [1; 3],
    };
    let invocations = groups
        .iter()
        .chain(&binder.plan.local_size)
        .fold(1usize, |count, &n| count.saturating_mul(n as usize));
    let (mut expectations, mut tolerance) = (Vec::new(), Tolerance::default());
    each(&case.expect, &mut |item| {
        expectations.push(binder.expect(
            named(item, false)?,
            item,
            invocations.min(limits::CASE_VALUES),
        )?);
        Ok(())
    })?;
    each(&case.tolerance, &mut |item| {
        tolerance.set(&item.name, binder.one(&item.values)?.float())
    })?;

    binder.join_overlaps()?;
    let (origins, unknown) = binder.guess_unknown()?;
    binder.link_addresses()?;
    let Binder {
        mut plan,
        push,
        states,
        ..
    } = binder;
    let contents = |(state, part): (State, &Part)| match state.bytes {
        Some(bytes) => Contents::of(bytes),
        None if part.read => Contents::default(),
        None => Contents::marked(),
    };
    let contents = states.into_iter().zip(&plan.parts).map(contents).collect();
    let work = if plan.job.stage.has_workgroups() {
        Work::Grid(groups)
    } else {
        plan.drawing()
    };
    plan.job.runs = vec![Run {
        label: format!("case `{}`", case.name),
        push,
        contents,
        work,
    }];
    plan.job.robustness = case.robustness;
    Ok(Bound {
        unknown,
        plan,
        expectations,
        tolerance,
        origins,
    })
}

/// A number that was written out must be one that its type holds; a computed one converts as in a shader.
fn check_fits(scalar: Scalar, number: Number, values: &Values) -> Result<(), Fault> {
    let computed = matches!(values.source, Source::Each(Term::Expression(_)));
    let fits = match scalar.range() {
        Some(_) if computed => number.float().is_finite(),
        Some(range) => number.whole().is_some_and(|whole| range.contains(&whole)),
        None if computed => true,
        None => match scalar {
            Scalar::Unorm(_) => (0.0..=1.0).contains(&number.float()),
            Scalar::Snorm(_) => (-1.0..=1.0).contains(&number.float()),
            _ => !number.float().is_finite() || scalar.stored(number).float().is_finite(),
        },
    };
    if fits {
        Ok(())
    } else {
        Err(Fault::OutOfType(number, scalar))
    }
}

impl Binder<'_> {
    fn specialise(&mut self, item: &Entry, entry: &EntryPoint) -> Result<(), Fault> {
        let constant = names::spec_constant(self.variant, item)?;
        let (scalar, number) = (Scalar::of(constant.element), self.one(&item.values)?);
        check_fits(scalar, number, &item.values)?;
        let mut bytes = vec![0; scalar.size()];
        scalar.write(number, &mut bytes);
        for axis in (0..3).filter(|&axis| entry.local_size_ids[axis] == Some(constant.id)) {
            self.plan.local_size[axis] = count_of(number)? as u32;
        }
        self.constants
            .insert(constant.name.clone(), scalar.read(&bytes));
        self.plan.job.constants.retain(|(id, _)| *id != constant.id);
        self.plan.job.constants.push((constant.id, bytes));
        Ok(())
    }

    /// One to three counts, padded with ones.
    fn triple(&self, values: &Values) -> Result<[u32; 3], Fault> {
        let numbers = self.numbers(
            values,
            &Room {
                count: Some(1),
                scalars: vec![Scalar::Uint(4)],
                ..Room::default()
            },
        )?;
        if numbers.len() > 3 {
            return Err(Fault::TooManyAxes(numbers.len()));
        }
        let mut triple = [1; 3];
        for (slot, number) in triple.iter_mut().zip(numbers) {
            *slot = count_of(number)? as u32;
        }
        Ok(triple)
    }

    fn dispatch(&self, values: &Values) -> Result<[u32; 3], Fault> {
        if self.plan.job.stage.has_workgroups() {
            self.triple(values)
        } else {
            Err(Fault::NotCompute)
        }
    }

    fn size(&mut self, named: &Named, values: &Values) -> Result<(), Fault> {
        let index = named
            .resource
            .filter(|_| named.shape.open().is_some())
            .ok_or(Fault::FixedSize)?;
        self.plan.parts[index].is_counted = true;
        match self.plan.job.resources[index].picture() {
            Some(_) => self.set_extent(index, self.triple(values)?),
            None => self.set_length(named, index, count_of(self.one(values)?)?),
        }
    }

    fn set_length(&mut self, named: &Named, index: usize, count: usize) -> Result<(), Fault> {
        let resource = &mut self.plan.job.resources[index];
        if let Some(picture) = resource.picture() {
            let texels = count.div_ceil(named.shape.count(picture.format.size()).max(1));
            return self.set_extent(index, [texels as u32, 1, 1]);
        }
        resource.size = named.offset.saturating_add(named.shape.size_for(count));
        self.states[index].length = Some(count.saturating_sub(named.shape.count(0)));
        self.settle(index)
    }

    fn set_extent(&mut self, index: usize, extent: [u32; 3]) -> Result<(), Fault> {
        let drawn = |kind: &Kind| matches!(kind, Kind::Attachment { .. });
        let resources = &self.plan.job.resources;
        // The attachments of one draw share its size.
        let together = |&other: &usize| {
            other == index || (drawn(&resources[index].kind) && drawn(&resources[other].kind))
        };
        for index in (0..resources.len()).filter(together).collect::<Vec<_>>() {
            let resource = &mut self.plan.job.resources[index];
            let (Kind::Image(picture) | Kind::Attachment { picture, .. }) = &mut resource.kind
            else {
                continue;
            };
            let [width, height, third] = extent;
            let suits = match (picture.dimension, picture.arrayed) {
                (Dimension::Cube, arrayed) => {
                    width == height && third % 6 == 0 && (arrayed || third == 6)
                }
                (Dimension::D3, _) => true,
                (dimension, arrayed) => {
                    (arrayed || third == 1) && (dimension != Dimension::D1 || height == 1)
                }
            };
            if !suits {
                return Err(Fault::Extent(picture.dimension, width, height, third));
            }
            let texels = extent
                .iter()
                .fold(1usize, |count, &side| count.saturating_mul(side as usize));
            (picture.extent, resource.size) =
                (extent, texels.saturating_mul(picture.format.size()));
            self.settle(index)?;
        }
        Ok(())
    }

    pub(super) fn settle(&mut self, index: usize) -> Result<(), Fault> {
        let size = self.padded(index, self.plan.job.resources[index].size);
        self.plan.job.resources[index].size = size;
        self.plan.job.resources[index].is_exact = true;
        self.plan.over_limits().map_or(Ok(()), Err)?;
        self.states[index].sized = true;
        self.states[index]
            .bytes
            .iter_mut()
            .for_each(|bytes| bytes.resize(size, 0));
        Ok(())
    }

    /// The numbers of `values` and their places in `named`, which they size if nothing else has.
    fn place(
        &mut self,
        named: &Named,
        values: &Values,
        fallback: Option<usize>,
    ) -> Result<Vec<(usize, Scalar, Number)>, Fault> {
        let unsized_index = |binder: &Self| {
            named
                .resource
                .filter(|&index| named.shape.open().is_some() && !binder.states[index].sized)
        };
        let listed = values.count.is_some()
            || matches!(values.source, Source::List(_) | Source::Range { .. });
        if let Some(index) = unsized_index(self) {
            let resources = &self.plan.job.resources;
            let sized =
                |&other: &usize| self.states[other].sized && resources[index].picture().is_some();
            let like = (0..resources.len())
                .filter(sized)
                .find_map(|other| resources[other].picture());
            let own = resources[index]
                .picture()
                .filter(|_| matches!(resources[index].kind, Kind::Attachment { .. }));
            if let Some(picture) = own.or(like.filter(|_| !listed)) {
                self.set_extent(index, picture.extent)?;
            }
        }
        let picture = named
            .resource
            .and_then(|index| self.plan.job.resources[index].picture());
        let sample = named
            .shape
            .places(0, named.shape.size_for(named.shape.count(0) + 1));
        let room = Room {
            count: unsized_index(self).is_none().then(|| self.length(named)),
            fallback: self
                .states
                .iter()
                .filter_map(|state| state.length)
                .max()
                .or(fallback),
            texels: picture.map(|picture| {
                [
                    sample.len(),
                    picture.extent[0] as usize,
                    picture.extent[1] as usize,
                ]
            }),
            scalars: sample.into_iter().map(|(_, scalar)| scalar).collect(),
            seed: named
                .resource
                .map_or(0, |index| self.plan.parts[index].seed + 1)
                ^ (named.offset as u64) << 32,
        };
        if room.scalars.is_empty() || room.count.is_some_and(|count| count > limits::CASE_VALUES) {
            return Err(Fault::ResourceLength);
        }
        let numbers = self.numbers(values, &room)?;
        if let Some(index) = unsized_index(self) {
            self.set_length(named, index, numbers.len())?;
        }
        let places = named.shape.places(named.offset, self.size_of(named));
        if numbers.len() > places.len() {
            return Err(Fault::NoRoom {
                found: numbers.len(),
                room: places.len(),
            });
        }
        let placed = |((offset, scalar), number)| {
            check_fits(scalar, number, values).map(|()| (offset, scalar, number))
        };
        places.into_iter().zip(numbers).map(placed).collect()
    }

    /// The bytes of a file for `named`, which they size if nothing else has.
    fn bytes_for(&mut self, named: &Named, file: &DataFile) -> Result<Vec<u8>, Fault> {
        let bytes = file.read()?;
        if let Some(index) = named.resource.filter(|&index| !self.states[index].sized) {
            let resource = &mut self.plan.job.resources[index];
            let is_whole =
                named.shape.open().is_some() || named.shape == self.plan.parts[index].shape;
            if let Some(picture) = resource.picture() {
                let texels = bytes.len().div_ceil(picture.format.size());
                self.set_extent(index, [texels as u32, 1, 1])?;
            } else if is_whole {
                resource.size = named.offset + bytes.len();
                self.settle(index)?;
            }
        }
        let room = self.size_of(named).saturating_sub(named.offset);
        if bytes.len() > room {
            return Err(Fault::LongFile {
                found: bytes.len(),
                room,
            });
        }
        Ok(bytes)
    }

    fn fill(&mut self, named: &Named, values: &Values) -> Result<(), Fault> {
        if let Source::File(file) = &values.source {
            let given = self.bytes_for(named, file)?;
            self.bytes_mut(named)[named.offset..][..given.len()].copy_from_slice(&given);
            return Ok(());
        }
        let placed = self.place(named, values, None)?;
        let bytes = self.bytes_mut(named);
        placed
            .into_iter()
            .for_each(|(offset, scalar, number)| scalar.write(number, &mut bytes[offset..]));
        Ok(())
    }

    fn expect(
        &mut self,
        named: &Named,
        item: &Entry,
        invocations: usize,
    ) -> Result<Expectation, Fault> {
        let values = match &item.values.source {
            Source::File(file) => {
                let bytes = self.bytes_for(named, file)?;
                let places = named.shape.places(0, bytes.len()).into_iter();
                places
                    .map(|(offset, scalar)| {
                        (named.offset + offset, scalar, scalar.read(&bytes[offset..]))
                    })
                    .collect()
            }
            _ => self.place(named, &item.values, Some(invocations))?,
        };
        if values.is_empty() {
            return Err(Fault::ResourceLength);
        }
        Ok(Expectation {
            name: item.name.clone(),
            resource: named.resource.unwrap_or_default(),
            values,
        })
    }
}
