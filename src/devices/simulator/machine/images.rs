//! Runs the steps on images. A texel outside an image reads as zeros, and a write to it is dropped.

use super::event::{Event, Mark, Position, Touch, Use, Visitor};
use super::registers::Marked;
use super::sampling::{Point, sample};
use super::state::Machine;
use super::texels::{clamped, components, read_texel, stored_float, write_texel};
use crate::devices::simulator::address::{self, NOWHERE};
use crate::devices::simulator::number::Primitive;
use crate::devices::simulator::program::{ImageAction, ImageUse, Register};
use crate::dispatch::data::Format;

/// The inputs that name a texel: an image, x, y, z and a level.
const TEXEL_INPUTS: usize = 5;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn image(
        &mut self,
        action: &ImageAction,
        inputs: &[Register],
        outputs: &[Register],
        lane: usize,
    ) {
        let registers = self.registers;
        let value = |at: usize| registers.value(inputs[at], lane);
        let image = value(0);
        let placing = if action.kind == ImageUse::Write {
            &inputs[..TEXEL_INPUTS]
        } else {
            inputs
        };
        let marks = placing.iter().map(|&input| registers.mark(input, lane));
        let mark = marks.filter(|mark| mark.lasts()).max().unwrap_or_default();
        self.used(lane, mark, Use::Index);
        let place = || [1, 2, 3, 4].map(|at| value(at) as i32);
        let (results, mark) = match action.kind {
            ImageUse::Size => {
                let [width, height, depth] = self
                    .memory
                    .at(image)
                    .texels
                    .map_or([0; 3], |(_, extent)| extent);
                ([width, height, depth, 0].map(u64::from), mark)
            }
            ImageUse::Sample { compares, gathers } => {
                let [sampler, u, v, w, layer, reference, x, y, z] =
                    std::array::from_fn(|at| value(at + 1));
                let point = Point {
                    coordinates: [u, v, w].map(f64::from_bits),
                    layer: f64::from_bits(layer),
                    reference: compares.then(|| f64::from_bits(reference)),
                    offsets: [x, y, z].map(|offset| (offset as i32).into()),
                };
                let sampler = self.memory.at(sampler).sampler;
                (
                    sample(self.memory.at(image), sampler, action, point, gathers),
                    mark,
                )
            }
            ImageUse::Write if self.helpers[lane] => return,
            kind => match self.find_texel(lane, action, (image, mark), place()) {
                Err(mark) if kind == ImageUse::Address => ([NOWHERE; 4], mark),
                // A format without alpha still gives an alpha of one.
                Err(mark) => (
                    self.memory.at(image).texels.map_or([0; 4], |(format, _)| {
                        read_texel(format, &[0; 32], action.texel)
                    }),
                    mark,
                ),
                Ok((_, offset)) if kind == ImageUse::Address => ([image + offset as u64; 4], mark),
                Ok((format, offset)) if kind == ImageUse::Read => {
                    self.touch_texel(lane, action, (image, format, offset), place(), None);
                    (
                        read_texel(format, &self.memory.at(image).bytes[offset..], action.texel),
                        mark,
                    )
                }
                Ok((format, offset)) => {
                    let is_unchanged = self.put_texel(
                        lane,
                        action,
                        (image, format, offset),
                        &inputs[TEXEL_INPUTS..],
                    );
                    return self.touch_texel(
                        lane,
                        action,
                        (image, format, offset),
                        place(),
                        Some(is_unchanged),
                    );
                }
            },
        };
        for (&output, result) in outputs.iter().zip(results) {
            registers.set(output, lane, (result, mark));
        }
    }

    /// Gives the texel's format and offset; or else the mark of what it fails to read.
    fn find_texel(
        &mut self,
        lane: usize,
        action: &ImageAction,
        (image, mark): Marked,
        [x, y, z, level]: [i32; 4],
    ) -> Result<(Format, usize), Mark> {
        let (name, writes) = (action.name, action.kind == ImageUse::Write);
        self.used(
            lane,
            if writes { mark } else { Mark::NONE },
            Use::Destination,
        );
        let store = self.memory.at(image);
        let holder = store.holder;
        let holds = |extent: [u32; 3]| {
            [x, y, z]
                .iter()
                .zip(extent)
                .all(|(&at, length)| (at as u32) < length)
        };
        let Some((format, [width, height, _])) = store
            .texels
            .filter(|&(_, extent)| holds(extent) && level == 0)
        else {
            if mark.excuses() || address::region(image) == address::region(NOWHERE) {
                return Err(mark);
            }
            let position = if level == 0 {
                Position::Texel([x, y, z])
            } else {
                Position::Level(level)
            };
            return Err(self.tell(
                lane,
                Event::Outside {
                    name,
                    holder,
                    position,
                    writes,
                },
            ));
        };
        let offset = ((z as usize * height as usize + y as usize) * width as usize + x as usize)
            * format.size();
        Ok((format, offset))
    }

    /// For a write, `written` says whether it left the texel as it was.
    fn touch_texel(
        &mut self,
        lane: usize,
        action: &ImageAction,
        (image, format, offset): (u64, Format, usize),
        [x, y, z, _]: [i32; 4],
        written: Option<bool>,
    ) {
        let store = self.memory.at(image);
        if store.is_watched {
            let touch = Touch {
                holder: store.origin.0,
                offset: store.origin.1 + offset,
                size: format.size(),
                name: action.name,
                position: Position::Texel([x, y, z]),
                writes: written.is_some(),
                is_unchanged: written == Some(true),
                class: store.class,
                coherence: action.coherence,
                atomic: None,
                is_collective: false,
            };
            self.tell(lane, Event::Touched(touch, &Visitor::alone(lane)));
        }
    }

    /// Gives whether the texel is as it was.
    fn put_texel(
        &mut self,
        lane: usize,
        action: &ImageAction,
        (image, format, offset): (u64, Format, usize),
        texel: &[Register],
    ) -> bool {
        let stored = stored_float(format).map_or(Primitive::WORD, Primitive::Float);
        let (mut values, count) = ([0; 4], texel.len().min(components(format)));
        for (value, &register) in values.iter_mut().zip(&texel[..count]) {
            let narrowed = self.narrowed(lane, stored, self.registers.get(register, lane));
            self.hand_out(lane, stored, narrowed);
            *value = narrowed.0;
            if let Some(nearest) = clamped(format, action.texel, *value) {
                self.tell(lane, Event::Clamped);
                *value = nearest;
            }
        }
        let store = self.memory.at(image);
        store.has_changed = true;
        let bytes = &mut store.bytes[offset..][..format.size()];
        let mut before = [0; 32];
        before[..bytes.len()].copy_from_slice(bytes);
        write_texel(format, bytes, action.texel, &values[..count]);
        let is_unchanged = before[..bytes.len()] == *bytes;
        self.memory.mirror(image, offset, format.size());
        is_unchanged
    }
}
