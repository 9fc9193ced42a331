//! Vertex and fragment shaders, as far as the runner needs them to partner a variant. Not public.

use rspirv::spirv::{BuiltIn, Decoration, StorageClass};

use super::code::{Code, Once};
use super::error::Result;
use super::kernel::Builder;
use super::refusal::{Checked, Claim, Refusal};
use super::target::Target;
use super::types::Type;
use super::values::Value;
use crate::manifest::ElementType;
use crate::manifest::target::Stage;
use crate::spirv::binary::Id;

impl Type {
    /// The scalar of a reflected type, if the builder has it.
    pub(crate) fn of_element(element: ElementType) -> Option<Self> {
        use ElementType::*;
        Some(match element {
            Bool => Self::BOOL,
            Int8 => Self::I8,
            Int16 => Self::I16,
            Int32 => Self::I32,
            Int64 => Self::I64,
            Uint8 => Self::U8,
            Uint16 => Self::U16,
            Uint32 => Self::U32,
            Uint64 => Self::U64,
            Float16 => Self::F16,
            Float32 => Self::F32,
            Float64 => Self::F64,
            _ => return None,
        })
    }
}

impl Builder {
    #[track_caller]
    pub(crate) fn vertex(target: &Target) -> Result<Self> {
        Self::start(target, Stage::Vertex, [1; 3])
    }

    #[track_caller]
    pub(crate) fn fragment(target: &Target) -> Result<Self> {
        Self::start(target, Stage::Fragment, [1; 3])
    }

    /// `gl_VertexIndex`, an `i32`.
    #[track_caller]
    pub(crate) fn vertex_index(&self) -> Result<Value> {
        self.call("vertex_index", |code| {
            code.built_in(BuiltIn::VertexIndex, Type::I32)
        })
    }

    /// Sets `gl_Position` to an `f32x4`.
    #[track_caller]
    pub(crate) fn set_position(&self, position: Value) -> Result<()> {
        self.call("set_position", |code| {
            let position = code.take(position, Type::F32.vector(4))?;
            let variable = code.once(Once::BuiltIn(BuiltIn::Position), |code| {
                let ty = code.type_id(position.ty)?;
                let variable = code.variable(StorageClass::Output, ty, None);
                code.editor
                    .decorate(variable, Decoration::BuiltIn, &[BuiltIn::Position as u32]);
                Ok(variable)
            })?;
            code.store(variable, position.id);
            Ok(())
        })
    }

    /// Declares and reads the input at `(location, component)`. A fragment shader's is flat if it must be.
    #[track_caller]
    pub(crate) fn input(&self, place: (u32, u32), ty: Type) -> Result<Value> {
        self.call("input", |code| {
            let (variable, type_id) = code.located(StorageClass::Input, place, ty)?;
            if code.stage == Stage::Fragment && (ty.is_integer() || ty.bits == 64) {
                code.editor.decorate(variable, Decoration::Flat, &[]);
            }
            let id = code.load_first(type_id, variable);
            Ok(code.value(id, ty))
        })
    }

    /// Declares and writes the output at `(location, component)`.
    #[track_caller]
    pub(crate) fn output(&self, place: (u32, u32), value: Value) -> Result<()> {
        self.call("output", |code| {
            let (variable, _) = code.located(StorageClass::Output, place, value.ty)?;
            let id = code.id_of(value)?;
            code.store(variable, id);
            Ok(())
        })
    }
}

impl Code {
    /// Returns the ids of the variable and of its type.
    fn located(
        &mut self,
        class: StorageClass,
        (location, component): (u32, u32),
        ty: Type,
    ) -> Checked<(Id, Id)> {
        let type_id = self.type_id(ty)?;
        let lanes = ty.lanes().filter(|_| ty.bits >= 16);
        let taken = lanes.ok_or(Refusal::NotBetweenStages(ty))? * ty.bits.div_ceil(32);
        if component > 0 && component.saturating_add(taken) > 4 {
            return Err(Refusal::PastLocation(ty, component));
        }
        let variable = self.variable(class, type_id, None);
        for n in component..component + taken {
            self.claim(
                Claim::Location(class, location.saturating_add(n / 4), n % 4),
                variable,
            )?;
        }
        self.editor
            .decorate(variable, Decoration::Location, &[location]);
        if component > 0 {
            self.editor
                .decorate(variable, Decoration::Component, &[component]);
        }
        Ok((variable, type_id))
    }
}
