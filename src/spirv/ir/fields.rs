//! How each type of operand is read from words and written to them, and the macro that makes
//! [`Instruction`](super::Instruction) from a table of such operands.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::spirv::binary::{Id, Text};

pub trait Field<'a>: Sized {
    /// Takes the operand from the front of `words`. `None` if it is missing, or newer than the grammar.
    fn read(words: &mut &'a [u32]) -> Option<Self>;
    fn write(self, words: &mut Vec<u32>);
}

impl Field<'_> for u32 {
    #[inline]
    fn read(words: &mut &[u32]) -> Option<Self> {
        words.split_off_first().copied()
    }

    #[inline]
    fn write(self, words: &mut Vec<u32>) {
        words.push(self);
    }
}

impl Field<'_> for Id {
    #[inline]
    fn read(words: &mut &[u32]) -> Option<Self> {
        u32::read(words).map(Id)
    }

    #[inline]
    fn write(self, words: &mut Vec<u32>) {
        words.push(self.0);
    }
}

impl<'a> Field<'a> for Text<'a> {
    fn read(words: &mut &'a [u32]) -> Option<Self> {
        let text = Text::at_start_of(words)?;
        *words = &words[text.words().len()..];
        Some(text)
    }

    fn write(self, words: &mut Vec<u32>) {
        words.extend_from_slice(self.words());
    }
}

impl<'a, T: Field<'a>> Field<'a> for Option<T> {
    fn read(words: &mut &'a [u32]) -> Option<Self> {
        if words.is_empty() {
            Some(None)
        } else {
            T::read(words).map(Some)
        }
    }

    fn write(self, words: &mut Vec<u32>) {
        if let Some(operand) = self {
            operand.write(words);
        }
    }
}

/// A list takes all the words that are left.
impl<'a, T: FromBytes + IntoBytes + Immutable> Field<'a> for &'a [T] {
    fn read(words: &mut &'a [u32]) -> Option<Self> {
        <[T]>::ref_from_bytes(std::mem::take(words).as_bytes()).ok()
    }

    fn write(self, words: &mut Vec<u32>) {
        words.extend_from_slice(
            <[u32]>::ref_from_bytes(self.as_bytes()).expect("operands are whole words"),
        );
    }
}

/// The value that a phi has when control comes from `block`.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct PhiSource {
    pub value: Id,
    pub block: Id,
}

/// The cases of a switch. Their literals are as wide as the selector, which the instruction does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cases<'a>(&'a [u32]);

impl Cases<'_> {
    /// Each literal with its label.
    pub fn iter(self, wide_selector: bool) -> impl Iterator<Item = (u64, Id)> {
        self.0
            .chunks(if wide_selector { 3 } else { 2 })
            .filter_map(|case| match *case {
                [literal, label] => Some((literal.into(), Id(label))),
                [low, high, label] => Some((u64::from(high) << 32 | u64::from(low), Id(label))),
                _ => None,
            })
    }
}

impl<'a> From<&'a [u32]> for Cases<'a> {
    fn from(words: &'a [u32]) -> Self {
        Self(words)
    }
}

impl<'a> Field<'a> for Cases<'a> {
    fn read(words: &mut &'a [u32]) -> Option<Self> {
        Some(Self(std::mem::take(words)))
    }

    fn write(self, words: &mut Vec<u32>) {
        words.extend_from_slice(self.0);
    }
}

/// A family is one variant for several opcodes that have the same operands.
macro_rules! instructions {
    (
        values { $($value:ident)* }
        masks { $($mask:ident)* }
        families { $($family:ident { $($shared:ident: $shared_type:ty),* } $operation:ident [$($member:ident)*])* }
        singles { $($single:ident { $($field:ident: $field_type:ty),* })* }
    ) => {
        $crate::spirv::ir::fields::instructions!(@values Op $($value)*);

        $(impl Field<'_> for $mask {
            fn read(words: &mut &[u32]) -> Option<Self> {
                u32::read(words).map(Self::from_bits_retain)
            }

            fn write(self, words: &mut Vec<u32>) {
                words.push(self.bits());
            }
        })*

        $(
            // The names are the specification's.
            #[allow(clippy::enum_variant_names)]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[repr(u16)]
            pub enum $operation { $($member = Op::$member as u16),* }
        )*

        /// An instruction with named operands. `parameters` are those of the enumerant or mask before them.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Instruction<'a> {
            $($family { op: $operation, $($shared: $shared_type),* },)*
            $($single { $($field: $field_type),* },)*
            /// One that is newer than the grammar, has such an operand, or belongs to one vendor. It may have
            /// any effect.
            Other { opcode: u16, operands: &'a [u32] },
        }

        impl<'a> Instruction<'a> {
            /// Reads the typed form, if there is one, from the front of `words`.
            // Out of line, copying its result costs more than reading it.
            #[inline(always)]
            pub(super) fn read(op: Op, words: &mut &'a [u32]) -> Option<Self> {
                match op {
                    $($(Op::$member)|* => {
                        let op = match op {
                            $(Op::$member => $operation::$member,)*
                            _ => return None,
                        };
                        Some(Self::$family { op, $($shared: Field::read(words)?),* })
                    })*
                    $(Op::$single => Some(Self::$single { $($field: Field::read(words)?),* }),)*
                    _ => None,
                }
            }

            /// Writes the operands, and gives the opcode.
            pub(super) fn write_operands(self, words: &mut Vec<u32>) -> u16 {
                match self {
                    $(Self::$family { op, $($shared),* } => {
                        $($shared.write(words);)*
                        op as u16
                    })*
                    $(Self::$single { $($field),* } => {
                        $($field.write(words);)*
                        Op::$single as u16
                    })*
                    Self::Other { opcode, operands } => {
                        operands.write(words);
                        opcode
                    }
                }
            }
        }
    };
    (@values $($value:ident)*) => {
        $(impl Field<'_> for $value {
            fn read(words: &mut &[u32]) -> Option<Self> {
                Self::from_u32(u32::read(words)?)
            }

            fn write(self, words: &mut Vec<u32>) {
                words.push(self as u32);
            }
        })*
    };
}
pub(super) use instructions;
