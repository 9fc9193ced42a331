//! Writes lines of text for values and instructions.
//!
//! Globals and variables go by their names, and constants by their values. Any other value is numbered in the order in
//! which it is first mentioned, so the text does not depend on the module's ids.

use std::fmt::Write;

use rspirv::spirv::{GlslStd450Op, Op};
use rustc_hash::FxHashMap;

use crate::spirv::binary::{self, Encoded, Id, Operand};
use crate::spirv::ir::{Instruction, Integer};
use crate::spirv::optimiser::decorations::Decorations;
use crate::spirv::optimiser::ssa::{Content, Number, Shape, Ssa};
use crate::spirv::optimiser::traits::Traits;

/// A longer constant is cut short.
const MOST_PARTS: usize = 8;

pub struct Printer<'a> {
    pub ssa: &'a Ssa<'a>,
    decorations: &'a Decorations<'a>,
    names: FxHashMap<Id, String>,
    /// How many names have been given with each stem.
    stems: FxHashMap<String, usize>,
    depth: usize,
    pub text: String,
}

impl<'a> Printer<'a> {
    pub fn new(ssa: &'a Ssa<'a>, decorations: &'a Decorations<'a>) -> Self {
        Self {
            ssa,
            decorations,
            names: FxHashMap::default(),
            stems: FxHashMap::default(),
            depth: 0,
            text: String::new(),
        }
    }

    pub fn line(&mut self, line: &str) {
        _ = writeln!(self.text, "{:width$}{line}", "", width = 2 * self.depth);
    }

    pub fn indented(&mut self, heading: &str, print: impl FnOnce(&mut Self)) {
        self.line(heading);
        self.depth += 1;
        print(self);
        self.depth -= 1;
    }

    /// Gives the next name that starts with `stem`.
    pub fn numbered(&mut self, stem: &str) -> String {
        let count = self.stems.entry(stem.into()).or_default();
        *count += 1;
        format!("{stem}{count}")
    }

    pub fn list(&mut self, ids: impl IntoIterator<Item = Id>) -> String {
        Vec::from_iter(ids.into_iter().map(|id| self.name(id))).join(", ")
    }

    pub fn name(&mut self, id: Id) -> String {
        let id = self.ssa.resolved(id);
        if let Some(known) = self.names.get(&id) {
            return known.clone();
        }
        // A structure may point at itself.
        self.names.insert(id, "...".into());
        let name = self.literal(id).unwrap_or_else(|| self.new_name(id));
        self.names.insert(id, name.clone());
        name
    }

    fn new_name(&mut self, id: Id) -> String {
        let ssa = self.ssa;
        let is_variable = ssa.definition(id).is_some_and(|it| it.is(Op::Variable));
        let namesake = ssa
            .values
            .get(id)
            .and_then(|it| it.namesake)
            .filter(|_| is_variable);
        let mut name = ssa.index.name(namesake.unwrap_or(id), None);
        // A block with no name of its own goes by that of its type, and a function's name ends with its signature.
        if let Some(block) = ssa.pointee(id).filter(|_| name.is_empty() && is_variable) {
            name = ssa.index.name(block, None);
        }
        name.truncate(name.find('(').unwrap_or(name.len()));
        if name.is_empty() {
            return self.numbered(if is_variable { "variable" } else { "v" });
        }
        let numbered = self.numbered(&format!("{name}#"));
        numbered.strip_suffix("#1").unwrap_or(&numbered).into()
    }

    /// Spells out a type or a constant.
    fn literal(&mut self, id: Id) -> Option<String> {
        let ssa = self.ssa;
        Some(match ssa.content(id) {
            Content::Undefined => "undefined".into(),
            Content::Scalar(value) => scalar(value, ssa.number(ssa.type_of(id)?)?),
            Content::Composite => match ssa.get(id)? {
                Instruction::ConstantComposite { constituents, .. } => {
                    let shown = self.list(constituents.iter().copied().take(MOST_PARTS));
                    format!(
                        "({shown}{})",
                        if constituents.len() > MOST_PARTS {
                            ", ..."
                        } else {
                            ""
                        }
                    )
                }
                _ => "null".into(),
            },
            Content::Type { shape, .. } => match shape {
                Shape::Scalar(Some(Number::Boolean)) => "bool".into(),
                Shape::Scalar(Some(number)) => suffix(number),
                Shape::Vector {
                    component: part,
                    count,
                }
                | Shape::Matrix {
                    column: part,
                    count,
                } => {
                    format!("{}x{count}", self.name(part))
                }
                Shape::Array { element, .. } => match ssa.get(id)? {
                    Instruction::TypeArray { length, .. } => {
                        format!("[{}; {}]", self.name(element), self.name(length))
                    }
                    _ => return None,
                },
                Shape::Pointer { pointee, .. } => format!("&{}", self.name(pointee)),
                _ => return None,
            },
            Content::Unknown if ssa.definition(id)?.is(Op::SpecConstantOp) => {
                let mut buffer = Vec::new();
                let mut words = Vec::new();
                ssa.get(id)?.embedded(&mut buffer)?.encode(&mut words);
                format!("{{{}}}", self.operation(Encoded::at_start_of(&words)))
            }
            Content::Unknown => return None,
        })
    }

    fn operation(&mut self, encoded: Encoded) -> String {
        let opcode = encoded.opcode().to_string();
        let mut mnemonic = opcode.trim_start_matches("Op").to_owned();
        let mut operands = Vec::new();
        let is_glsl = self.ssa.index.glsl_call(encoded.decode()).is_some();
        let skipped_ids = usize::from(is_glsl);
        let mut ids = 0;
        _ = binary::walk(encoded, false, |operand| match operand {
            Operand::ResultType(ty) if is_conversion(encoded) => {
                mnemonic += &format!(".{}", self.name(ty))
            }
            Operand::ResultType(_) | Operand::Result => {}
            Operand::Id(_, id) => {
                ids += 1;
                operands.extend((ids > skipped_ids).then(|| self.name(id)));
            }
            Operand::ExtendedOpcode(number) => {
                match GlslStd450Op::from_u32(number).filter(|_| is_glsl) {
                    Some(function) => mnemonic = format!("{function:?}"),
                    None => operands.push(number.to_string()),
                }
            }
            Operand::Enumerant(enumerant) => operands.push(enumerant.to_string()),
            Operand::Text(text) => operands.push(format!("{:?}", text.to_string())),
            Operand::Literal(number) => operands.push(number.to_string()),
        });
        format!("{mnemonic} {}", operands.join(", "))
            .trim_end()
            .into()
    }

    /// Gives a value's name with its type.
    pub fn typed(&mut self, value: Id, ty: Option<Id>) -> String {
        let name = self.name(value);
        ty.map_or(name.clone(), |ty| format!("{name}: {}", self.name(ty)))
    }

    pub fn instruction(&mut self, encoded: Encoded, result: Option<Id>, traits: Traits) {
        let mut line = self.operation(encoded);
        if let Some(result) = result {
            line = format!("{} = {line}", self.name(result));
        }
        for (decoration, _) in self.decorations.members(traits.decorations) {
            _ = write!(line, " [{decoration:?}]");
        }
        self.line(&line);
    }
}

fn is_conversion(encoded: Encoded) -> bool {
    (Op::ConvertFToU as u16..=Op::Bitcast as u16).contains(&encoded.opcode().0)
}

fn suffix(number: Number) -> String {
    let letter = match number {
        Number::Float { .. } => 'f',
        Number::Integer {
            is_signed: true, ..
        } => 'i',
        _ => 'u',
    };
    format!("{letter}{}", number.width())
}

/// The types of 32 bits are the usual ones, and are written as GLSL writes them.
fn scalar(value: Integer, number: Number) -> String {
    let bits = value.unsigned();
    match number {
        Number::Boolean => (bits != 0).to_string(),
        Number::Integer {
            width: 32,
            is_signed: false,
        } => format!("{bits}u"),
        Number::Integer {
            width: 32,
            is_signed: true,
        } => value.signed().to_string(),
        Number::Integer {
            is_signed: true, ..
        } => format!("{}{}", value.signed(), suffix(number)),
        Number::Integer { .. } => format!("{bits}{}", suffix(number)),
        Number::Float { width: 16 } => {
            format!("{:?}f16", half::f16::from_bits(bits as u16).to_f32())
        }
        Number::Float { width: 32 } => format!("{:?}", f32::from_bits(bits as u32)),
        Number::Float { .. } => format!("{:?}f64", f64::from_bits(bits)),
    }
}

/// Gives the names of the hints that are set, each in brackets.
pub fn hints(names: impl Iterator<Item = &'static str>) -> String {
    names
        .map(|name| format!(" [{}]", name.to_lowercase()))
        .collect()
}

pub fn case_heading(values: &[u64], is_default: bool) -> String {
    let values = values.iter().map(u64::to_string);
    format!(
        "case {}",
        Vec::from_iter(values.chain(is_default.then(|| "default".into()))).join(", ")
    )
}
