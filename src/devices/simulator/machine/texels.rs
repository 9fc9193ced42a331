//! Between the bytes of a texel and the four values that a shader sees.

use crate::devices::simulator::number::{Float, Minifloat, Primitive, mask, signed};
use crate::dispatch::data::{Format, Number, Scalar};

/// One field of a texel that is packed in a word.
#[derive(Clone, Copy)]
enum Field {
    Unorm(u32),
    Uint(u32),
    /// With no sign, and a fraction of so many bits.
    Float(u32),
}

fn packed_fields(format: Format) -> Option<&'static [Field]> {
    use Field::*;
    if format.components() > 1 {
        return None;
    }
    Some(match format.name() {
        "rgb10a2" => &[Unorm(10), Unorm(10), Unorm(10), Unorm(2)],
        "rgb10a2ui" => &[Uint(10), Uint(10), Uint(10), Uint(2)],
        "r11fg11fb10f" => &[Float(6), Float(6), Float(5)],
        _ => return None,
    })
}

impl Field {
    fn bits(self) -> u32 {
        match self {
            Self::Unorm(bits) | Self::Uint(bits) => bits,
            Self::Float(fraction) => 5 + fraction,
        }
    }

    fn decode(self, bits: u64) -> u64 {
        match self {
            Self::Uint(_) => bits,
            Self::Unorm(width) => Float::Single
                .round(bits as f64 / mask(width) as f64)
                .to_bits(),
            Self::Float(fraction) => Minifloat {
                exponent: 5,
                fraction,
            }
            .decode(bits)
            .to_bits(),
        }
    }

    fn encode(self, value: u64) -> u64 {
        let float = f64::from_bits(value);
        mask(self.bits())
            & match self {
                Self::Uint(_) => value,
                Self::Unorm(width) => libm::rint(float.clamp(0.0, 1.0) * mask(width) as f64) as u64,
                Self::Float(_) if float < 0.0 => 0,
                Self::Float(fraction) => Minifloat {
                    exponent: 5,
                    fraction,
                }
                .encode(float),
            }
    }
}

/// The float that a format stores, if it stores floats.
pub fn stored_float(format: Format) -> Option<Float> {
    match format.scalar() {
        Scalar::Float(2) => Some(Float::Half),
        Scalar::Float(_) => Some(Float::Single),
        _ => None,
    }
}

/// The components that a format has.
pub fn components(format: Format) -> usize {
    packed_fields(format).map_or(format.components() as usize, <[Field]>::len)
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

/// What the format lacks is zero, but for an alpha of one.
pub fn read_texel(format: Format, bytes: &[u8], wanted: Primitive) -> [u64; 4] {
    let mut texel = match wanted {
        Primitive::Float(_) => [0, 0, 0, 1f64.to_bits()],
        Primitive::Integer(_) => [0, 0, 0, 1],
    };
    let (scalar, bytes) = (format.scalar(), &bytes[..format.size()]);
    if let Some(fields) = packed_fields(format) {
        let mut word = little_endian(bytes);
        for (value, field) in texel.iter_mut().zip(fields) {
            *value = field.decode(word & mask(field.bits()));
            word >>= field.bits();
        }
    } else {
        for (value, bytes) in texel.iter_mut().zip(bytes.chunks(scalar.size())) {
            *value = match (stored_float(format), scalar) {
                (Some(float), _) => float.decode(little_endian(bytes)).to_bits(),
                (_, Scalar::Int(size)) => signed(little_endian(bytes), 8 * u32::from(size)) as u64,
                (_, Scalar::Uint(_)) => little_endian(bytes),
                _ => Float::Single.round(scalar.read(bytes).float()).to_bits(),
            };
        }
    }
    texel.map(|value| match wanted {
        Primitive::Float(Float::Single) => value,
        Primitive::Float(narrow) => narrow.round(f64::from_bits(value)).to_bits(),
        Primitive::Integer(bits) => value & mask(bits),
    })
}

/// The nearest integer that the format holds, if it does not hold this one. Vulkan leaves that open, and devices clamp.
pub fn clamped(format: Format, given: Primitive, value: u64) -> Option<u64> {
    let range = format
        .scalar()
        .range()
        .filter(|_| packed_fields(format).is_none())?;
    let value = match format.scalar() {
        Scalar::Int(_) => signed(value, given.bits()).into(),
        _ => i128::from(value),
    };
    (!range.contains(&value))
        .then(|| value.clamp(*range.start(), *range.end()) as u64 & mask(given.bits()))
}

/// Writes as many components as `texel` has.
pub fn write_texel(format: Format, bytes: &mut [u8], given: Primitive, texel: &[u64]) {
    let (scalar, bytes) = (format.scalar(), &mut bytes[..format.size()]);
    if let Some(fields) = packed_fields(format) {
        let word = (fields.iter().zip(texel)).rfold(0, |word, (field, &value)| {
            word << field.bits() | field.encode(value)
        });
        return bytes.copy_from_slice(&word.to_le_bytes()[..4]);
    }
    for (bytes, &value) in bytes.chunks_mut(scalar.size()).zip(texel) {
        let stored = match (stored_float(format), scalar) {
            (Some(float), _) => float.encode(f64::from_bits(value)),
            (_, Scalar::Int(_)) => signed(value, given.bits()) as u64,
            (_, Scalar::Uint(_)) => value,
            _ => {
                scalar.write(Number::Float(f64::from_bits(value)), bytes);
                continue;
            }
        };
        bytes.copy_from_slice(&stored.to_le_bytes()[..scalar.size()]);
    }
}
