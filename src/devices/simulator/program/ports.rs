//! Lowers a stage's inputs and outputs, built-in ones included.

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass};

use super::lowering::{Lowering, Place, Pointer, Result};
use super::steps::{Action, Interpolation, Port, Register, Wire};
use super::types::{Form, Type};
use crate::devices::simulator::number::Primitive;
use crate::devices::simulator::unsupported::Unsupported;
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

/// Where the next scalars of a variable are connected.
#[derive(Clone, Copy)]
struct Connection {
    wire: Wire,
    component: u32,
    interpolation: Interpolation,
}

/// The inputs that the stages supply.
fn is_supplied(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    is_about_subgroups(built_in)
        || matches!(
            built_in,
            NumWorkgroups
                | WorkgroupSize
                | WorkgroupId
                | LocalInvocationId
                | GlobalInvocationId
                | LocalInvocationIndex
                | VertexIndex
                | InstanceIndex
                | BaseVertex
                | BaseInstance
                | DrawIndex
                | DeviceIndex
                | ViewIndex
                | FragCoord
                | FrontFacing
                | PointCoord
                | PrimitiveId
                | SampleId
                | SamplePosition
                | SampleMask
                | HelperInvocation
                | Layer
                | ViewportIndex
        )
}

fn is_about_subgroups(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(
        built_in,
        SubgroupSize
            | NumSubgroups
            | SubgroupId
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask
    )
}

impl Lowering<'_> {
    fn connection(&self, id: Id, member: Option<u32>, inherited: Connection) -> Result<Connection> {
        let decoration = |wanted| self.index.decoration(id, member, wanted);
        let has = |wanted| self.index.is_decorated(id, member, wanted);
        let wire = match (
            decoration(Decoration::BuiltIn),
            decoration(Decoration::Location),
        ) {
            (Some(number), _) => Wire::BuiltIn(self.expect(BuiltIn::from_u32(number))?),
            (_, Some(location)) => Wire::Location(location),
            _ => inherited.wire,
        };
        let interpolation = match () {
            () if has(Decoration::Flat) => Interpolation::Flat,
            () if has(Decoration::NoPerspective) => Interpolation::Linear,
            () => inherited.interpolation,
        };
        Ok(Connection {
            wire,
            component: decoration(Decoration::Component).unwrap_or(0).min(3),
            interpolation,
        })
    }

    /// Adds a port for each scalar of `ty`, with no register yet.
    fn connect(&self, ty: &Type, at: &mut Connection, ports: &mut Vec<Port>) -> Result {
        match (&ty.form, at.wire) {
            _ if ty.count == 0 => {}
            (Form::Struct(members), _) => {
                for (number, member) in (0..).zip(members) {
                    let mut own = self.connection(ty.id, Some(number), *at)?;
                    self.connect(member, &mut own, ports)?;
                    at.wire = own.wire;
                }
            }
            (Form::Matrix(inner, length) | Form::Array(inner, Some(length)), Wire::Location(_)) => {
                (0..*length).try_for_each(|_| self.connect(inner, at, ports))?;
            }
            _ => {
                let primitive = self.expect(ty.primitive())?;
                ports.extend((0..ty.count).map(|component| Port {
                    register: 0,
                    is_output: false,
                    wire: at.wire,
                    component: at.component + component,
                    primitive,
                    interpolation: at.interpolation,
                }));
                if let Wire::Location(location) = &mut at.wire {
                    *location = location.saturating_add(ty.size.div_ceil(16));
                }
            }
        }
        Ok(())
    }

    fn ports_of(&self, variable: Id) -> Result<Vec<Port>> {
        let usual = Connection {
            wire: Wire::Location(0),
            component: 0,
            interpolation: Interpolation::Perspective,
        };
        let (mut ports, target) = (Vec::new(), self.target_of(variable)?);
        self.count(&target)?;
        self.connect(
            &target,
            &mut self.connection(variable, None, usual)?,
            &mut ports,
        )?;
        Ok(ports)
    }

    pub fn input(&mut self, id: Id) -> Result<Pointer> {
        let first = self.program.registers;
        for port in self.ports_of(id)? {
            if let Wire::BuiltIn(built_in) = port.wire
                && !is_supplied(built_in)
            {
                return Err(Unsupported::BuiltIn(built_in));
            }
            let register = self.register();
            self.program.ports.push(Port { register, ..port });
        }
        Ok(Pointer {
            target: self.target_of(id)?,
            name: self.name(self.index.name(id, None)),
            place: Place::Local {
                first,
                dynamic: None,
            },
        })
    }

    /// One word of a built-in input that the module need not declare.
    pub fn built_in(&mut self, built_in: BuiltIn, component: u32) -> Register {
        self.port(built_in, component, Primitive::WORD)
    }

    pub fn port(&mut self, built_in: BuiltIn, component: u32, primitive: Primitive) -> Register {
        let wire = Wire::BuiltIn(built_in);
        let same = |port: &&Port| {
            (port.wire, port.component, port.primitive) == (wire, component, primitive)
        };
        if let Some(port) = self.program.ports.iter().find(same) {
            return port.register;
        }
        let register = self.register();
        self.program.ports.push(Port {
            register,
            is_output: false,
            wire,
            component,
            primitive,
            interpolation: Interpolation::Flat,
        });
        register
    }

    /// A block of built-in outputs has all its members, whether or not the module uses them.
    fn is_handed_on(&self, wire: Wire) -> bool {
        let declares = |wanted| {
            self.index
                .module
                .capabilities()
                .any(|capability| capability == Ok(wanted))
        };
        match wire {
            Wire::Location(_)
            | Wire::BuiltIn(BuiltIn::Position | BuiltIn::FragDepth | BuiltIn::SampleMask) => true,
            Wire::BuiltIn(BuiltIn::ClipDistance) => declares(Capability::ClipDistance),
            Wire::BuiltIn(BuiltIn::CullDistance) => declares(Capability::CullDistance),
            Wire::BuiltIn(_) => false,
        }
    }

    /// Hands on each output that the code names, and that can change a drawing. Those of a mesh stage are memory.
    pub fn outputs(&mut self) -> Result {
        for instruction in self.index.module.every_global(Op::Variable) {
            let Instruction::Variable {
                result,
                storage_class: StorageClass::Output,
                initializer,
                ..
            } = instruction
            else {
                continue;
            };
            let is_named = self.named.contains(&result) || initializer.is_some();
            let (name, first) = match self.pointer(result) {
                Ok(Pointer {
                    name,
                    place: Place::Local { first, .. },
                    ..
                }) => (name, first),
                Err(cause) if is_named => return Err(cause),
                _ => continue,
            };
            let mut ports = self.ports_of(result)?;
            for (port, register) in ports.iter_mut().zip(first..) {
                port.register = register;
            }
            ports.retain(|port| {
                self.is_handed_on(port.wire) && (is_named || matches!(port.wire, Wire::Location(_)))
            });
            for part in
                ports.chunk_by(|a, b| a.wire == b.wire || matches!(b.wire, Wire::Location(_)))
            {
                let name = match part[0].wire {
                    Wire::BuiltIn(built_in) => self.name(format!("gl_{built_in:?}")),
                    Wire::Location(_) => name,
                };
                self.emit(
                    Action::Written(name),
                    &Vec::from_iter(part.iter().map(|port| port.register)),
                    &[],
                );
            }
            for port in ports.into_iter().filter(|_| is_named) {
                let register = self.make(Action::Emit(port.primitive), &[port.register]);
                self.program.ports.push(Port {
                    register,
                    is_output: true,
                    ..port
                });
            }
        }
        Ok(())
    }
}

impl Port {
    pub fn is_subgroup_size(&self) -> bool {
        self.wire == Wire::BuiltIn(BuiltIn::SubgroupSize)
    }

    pub fn is_about_subgroups(&self) -> bool {
        matches!(self.wire, Wire::BuiltIn(built_in) if is_about_subgroups(built_in))
    }
}
