//! Lowers the instructions that read, write, sample and measure images. An image has one level.

use rspirv::spirv::{BuiltIn, ImageOperands};

use super::lowering::{Address, Lowering, Place, Pointer, Result};
use super::steps::{Action, ImageAction, ImageUse, Register};
use super::synchronisation::MemoryOperands;
use super::types::{Form, ImageType, Type};
use crate::devices::simulator::number::{Float, FloatOp, IntegerOp, Operation, Primitive};
use crate::devices::simulator::unsupported::Unsupported;
use crate::manifest::Dimension;
use crate::spirv::binary::Id;

/// The optional operands that change a result.
#[derive(Default)]
pub struct Extras {
    level: Option<Id>,
    offset: Option<Id>,
    sample: Option<Id>,
    memory: MemoryOperands,
}

pub struct Sampling {
    pub image: Id,
    pub coordinate: Id,
    pub reference: Option<Id>,
    pub projects: bool,
    /// Whether the level of detail comes from derivatives.
    pub is_implicit: bool,
    pub gathers: Option<usize>,
    pub extras: Extras,
}

impl ImageType {
    /// The coordinates that are not a layer.
    fn axes(self) -> usize {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D3 | Dimension::Cube => 3,
            _ => 2,
        }
    }
}

impl Extras {
    pub fn of(flags: Option<ImageOperands>, parameters: &[u32]) -> Result<Self> {
        let flags = flags.unwrap_or(ImageOperands::NONE);
        if flags.intersects(ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS) {
            return Err(Unsupported::Feature("gathers with four offsets"));
        }
        let mut parameters = parameters.iter().copied().map(Id);
        let mut take = |flag| flags.contains(flag).then(|| parameters.next()).flatten();
        take(ImageOperands::BIAS);
        let level = take(ImageOperands::LOD);
        take(ImageOperands::GRAD).and(take(ImageOperands::GRAD));
        let offset = take(ImageOperands::CONST_OFFSET).or(take(ImageOperands::OFFSET));
        let sample = take(ImageOperands::SAMPLE);
        take(ImageOperands::MIN_LOD);
        let scope =
            take(ImageOperands::MAKE_TEXEL_AVAILABLE).or(take(ImageOperands::MAKE_TEXEL_VISIBLE));
        let memory = MemoryOperands {
            is_non_private: flags.contains(ImageOperands::NON_PRIVATE_TEXEL),
            scope,
        };
        Ok(Self {
            level,
            offset,
            sample,
            memory,
        })
    }
}

impl Lowering<'_> {
    fn image_type(&self, ty: &Type) -> Result<ImageType> {
        match ty.form {
            Form::Image(image) | Form::SampledImage(image) => Ok(image),
            _ => Err(self.malformed()),
        }
    }

    fn image_action(
        &mut self,
        kind: ImageUse,
        image: Id,
        ty: ImageType,
        texel: Primitive,
        operands: MemoryOperands,
    ) -> Result<Action> {
        let origin = self.origin(image).cloned();
        let is_decorated = origin.as_ref().is_some_and(
            |origin| matches!(origin.place, Place::Memory(address) if address.is_coherent),
        );
        Ok(Action::Image(Box::new(ImageAction {
            kind,
            name: origin.map_or_else(|| self.name(String::new()), |origin| origin.name),
            dimension: ty.dimension,
            texel,
            coherence: self.coherence(is_decorated, operands)?,
        })))
    }

    /// Up to three signed words, and zero for the rest.
    fn words(&mut self, id: Option<Id>) -> Result<[Register; 3]> {
        let mut words = [self.constant(0); 3];
        if let Some(id) = id {
            let bits = self.primitive_of(id)?.bits();
            for (word, &value) in words.iter_mut().zip(self.scalars(id)?.iter()) {
                *word = self.resize(value, bits, 32, true);
            }
        }
        Ok(words)
    }

    /// The first five inputs of a step that names one texel.
    fn texel_inputs(
        &mut self,
        image: Register,
        ty: ImageType,
        coordinate: Id,
        extras: &Extras,
    ) -> Result<Vec<Register>> {
        let (given, offsets) = (self.words(Some(coordinate))?, self.words(extras.offset)?);
        let mut place = [self.constant(0); 3];
        for axis in 0..ty.axes() {
            place[axis] = match extras.offset {
                Some(_) => self.integer(IntegerOp::Add, 32, [given[axis], offsets[axis]]),
                None => given[axis],
            };
        }
        if ty.dimension == Dimension::Subpass {
            for (axis, coordinate) in place.iter_mut().enumerate().take(2) {
                let centre = self.port(
                    BuiltIn::FragCoord,
                    axis as u32,
                    Primitive::Float(Float::Single),
                );
                let own = self.compute(
                    Operation::ToInteger {
                        to: 32,
                        is_signed: true,
                    },
                    [centre],
                );
                *coordinate = self.integer(IntegerOp::Add, 32, [*coordinate, own]);
            }
        }
        if ty.arrayed && ty.axes() < 3 {
            place[2] = given[ty.axes()];
        }
        if ty.samples > 1 {
            // The host's image may have more samples than ours.
            let sample = self.words(extras.sample)?[0];
            let sample = self.with_constant(IntegerOp::UMod, 32, sample, ty.samples.into());
            let first = self.with_constant(IntegerOp::Mul, 32, place[2], ty.samples.into());
            place[2] = self.integer(IntegerOp::Add, 32, [first, sample]);
        }
        Ok([&[image][..], &place, &self.words(extras.level)?[..1]].concat())
    }

    pub fn read_texel(
        &mut self,
        result: Id,
        image: Id,
        coordinate: Id,
        extras: &Extras,
    ) -> Result<Vec<Register>> {
        let (ty, handle) = (
            self.image_type(&*self.type_of(image)?)?,
            self.scalar(image)?,
        );
        let inputs = self.texel_inputs(handle, ty, coordinate, extras)?;
        let action = self.image_action(
            ImageUse::Read,
            image,
            ty,
            self.primitive(result)?,
            extras.memory,
        )?;
        let outputs = self.registers(self.ty(result)?.count.min(4) as usize);
        self.emit(action, &inputs, &outputs);
        Ok(outputs)
    }

    pub fn write_texel(&mut self, image: Id, coordinate: Id, texel: Id, extras: &Extras) -> Result {
        let (ty, handle) = (
            self.image_type(&*self.type_of(image)?)?,
            self.scalar(image)?,
        );
        let mut inputs = self.texel_inputs(handle, ty, coordinate, extras)?;
        inputs.extend(self.scalars(texel)?.iter().take(4));
        let action = self.image_action(
            ImageUse::Write,
            image,
            ty,
            self.primitive_of(texel)?,
            extras.memory,
        )?;
        self.emit(action, &inputs, &[]);
        Ok(())
    }

    pub fn texel_pointer(
        &mut self,
        result: Id,
        image: Id,
        coordinate: Id,
        sample: Id,
    ) -> Result<Pointer> {
        let variable = self.pointer(image)?;
        let (ty, handle) = (self.image_type(&variable.target)?, self.load(&variable)?[0]);
        let inputs = self.texel_inputs(
            handle,
            ty,
            coordinate,
            &Extras {
                sample: Some(sample),
                ..Extras::default()
            },
        )?;
        let action = self.image_action(
            ImageUse::Address,
            image,
            ty,
            Primitive::WORD,
            MemoryOperands::default(),
        )?;
        let place = Place::Memory(Address {
            base: self.make(action, &inputs),
            ..Address::default()
        });
        Ok(Pointer {
            target: self.target_of(result)?,
            name: variable.name,
            place,
        })
    }

    pub fn image_size(&mut self, image: Id) -> Result<Vec<Register>> {
        let (ty, handle) = (
            self.image_type(&*self.type_of(image)?)?,
            self.scalar(image)?,
        );
        let (action, size) = (
            self.image_action(
                ImageUse::Size,
                image,
                ty,
                Primitive::WORD,
                MemoryOperands::default(),
            )?,
            self.registers(3),
        );
        self.emit(action, &[handle], &size);
        let is_cube = ty.dimension == Dimension::Cube;
        let mut result = size[..if is_cube { 2 } else { ty.axes() }].to_vec();
        if ty.arrayed {
            result.push(self.with_constant(
                IntegerOp::UDiv,
                32,
                size[2],
                if is_cube { 6 } else { ty.samples.into() },
            ));
        }
        Ok(result)
    }

    pub fn image_samples(&mut self, image: Id) -> Result<Vec<Register>> {
        let samples = self.image_type(&*self.type_of(image)?)?.samples;
        Ok(vec![self.constant(samples.into())])
    }

    pub fn sample(&mut self, result: Id, sampling: &Sampling) -> Result<Vec<Register>> {
        let ty = self.image_type(&*self.type_of(sampling.image)?)?;
        let (given, zero) = (self.scalars(sampling.coordinate)?, self.real(0.0));
        if sampling.is_implicit && given.iter().any(|&one| self.constant_in(one).is_none()) {
            self.emit(Action::WholeQuad { is_sample: true }, &[], &[]);
        }
        let after = given.get(ty.axes()).copied().unwrap_or(zero);
        let reference = sampling.reference.map_or(Ok(zero), |id| self.scalar(id))?;
        let mut projected = |value| {
            if sampling.projects {
                self.float(FloatOp::Div, Float::Single, [value, after])
            } else {
                value
            }
        };
        let mut place = [
            zero,
            zero,
            zero,
            if ty.arrayed { after } else { zero },
            projected(reference),
        ];
        for (slot, &value) in place.iter_mut().zip(given.iter()).take(ty.axes()) {
            *slot = projected(value);
        }
        let inputs = [
            &self.array::<2>(sampling.image)?[..],
            &place,
            &self.words(sampling.extras.offset)?,
        ]
        .concat();
        let kind = ImageUse::Sample {
            compares: sampling.reference.is_some(),
            gathers: sampling.gathers,
        };
        let action = self.image_action(
            kind,
            sampling.image,
            ty,
            self.primitive(result)?,
            MemoryOperands::default(),
        )?;
        let outputs = self.registers(self.ty(result)?.count.min(4) as usize);
        self.emit(action, &inputs, &outputs);
        Ok(outputs)
    }
}
