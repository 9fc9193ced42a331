//! Reads an OpenCL C format string, `%[flags][width][.precision][vN][length]conversion`, against the sizes
//! of its arguments.

use half::f16;

use super::error::{FormatFault, WIDEST_FIELD};
use super::number::Field;

pub struct Format<'a>(Vec<Piece<'a>>);

enum Piece<'a> {
    Text(&'a str),
    /// `lanes` values of `lane_size` bytes each, from `offset` among the record's arguments.
    Values {
        field: Field,
        offset: usize,
        lanes: usize,
        lane_size: usize,
    },
}

/// Takes the characters that pass `test` off the front of `text`.
fn take<'a>(text: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()));
    taken
}

fn skip(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

/// No digits are a 0.
fn number(text: &mut &str) -> Result<usize, FormatFault> {
    let digits = format!("0{}", take(text, |c| c.is_ascii_digit()));
    let number = digits.parse().ok().filter(|&number| number <= WIDEST_FIELD);
    number.ok_or(FormatFault::TooWide)
}

impl<'a> Format<'a> {
    /// As in C, arguments that are left over are ignored.
    pub fn parse(mut text: &'a str, sizes: &[u32]) -> Result<Self, FormatFault> {
        let (mut pieces, mut sizes, mut offset) = (Vec::new(), sizes.iter(), 0);
        loop {
            pieces.push(Piece::Text(take(&mut text, |c| c != '%')));
            let start = text;
            if !skip(&mut text, "%") {
                return Ok(Self(pieces));
            }
            if skip(&mut text, "%") {
                pieces.push(Piece::Text("%"));
                continue;
            }
            let flags = take(&mut text, |c| "-+ #0".contains(c));
            let width = number(&mut text)?;
            let precision = skip(&mut text, ".")
                .then(|| number(&mut text))
                .transpose()?;
            let lanes = skip(&mut text, "v")
                .then(|| number(&mut text))
                .transpose()?;
            let lengths = [("hh", 1), ("hl", 4), ("h", 2), ("ll", 8), ("l", 8)];
            let length = lengths
                .into_iter()
                .find(|(name, _)| skip(&mut text, name))
                .map(|(_, size)| size);
            let conversion = text
                .chars()
                .next()
                .ok_or_else(|| FormatFault::Unended(start.into()))?;
            text = &text[conversion.len_utf8()..];
            let written = &start[..start.len() - text.len()];
            if !"diouxXfFeEgGaAcsp".contains(conversion)
                || (lanes.is_some() && "csp".contains(conversion))
            {
                return Err(FormatFault::UnknownConversion(written.into()));
            }
            if let Some(lanes) = lanes.filter(|lanes| ![2, 3, 4, 8, 16].contains(lanes)) {
                return Err(FormatFault::VectorLength(lanes, written.into()));
            }
            let size = *sizes
                .next()
                .ok_or_else(|| FormatFault::NoArgument(written.into()))?
                as usize;
            let field = Field::new(flags, width, precision, conversion);
            let lane_size = lane_size(&field, lanes, length, size);
            let lane_size =
                lane_size.ok_or_else(|| FormatFault::WrongSize(size, written.into()))?;
            pieces.push(Piece::Values {
                field,
                offset,
                lanes: lanes.unwrap_or(1),
                lane_size,
            });
            offset += size.next_multiple_of(4);
        }
    }

    /// Prints one call, whose `arguments` have the sizes that were parsed against. Fails with the id of a
    /// string that `string` does not know.
    pub fn write<'s>(
        &self,
        arguments: &[u8],
        string: &dyn Fn(u32) -> Option<&'s str>,
        out: &mut Vec<u8>,
    ) -> Result<(), u32> {
        for piece in &self.0 {
            let (field, bytes, size) = match *piece {
                Piece::Text(text) => {
                    out.extend(text.bytes());
                    continue;
                }
                Piece::Values {
                    ref field,
                    offset,
                    lanes,
                    lane_size,
                } => (
                    field,
                    &arguments[offset..offset + lanes * lane_size],
                    lane_size,
                ),
            };
            for (lane, bytes) in bytes.chunks(size).enumerate() {
                out.extend((lane > 0).then_some(b','));
                let bits = bytes
                    .iter()
                    .rev()
                    .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                match (field.conversion, field.is_float(), size) {
                    ('s', ..) => {
                        field.text(string(bits as u32).ok_or(bits as u32)?.as_bytes(), out)
                    }
                    (_, true, 2) => field.float(f16::from_bits(bits as u16).into(), out),
                    (_, true, 4) => field.float(f32::from_bits(bits as u32).into(), out),
                    (_, true, _) => field.float(f64::from_bits(bits), out),
                    _ => field.integer(bits, size as u32 * 8, out),
                }
            }
        }
        Ok(())
    }
}

/// How many bytes to read for each lane of an argument of `size` bytes; `None` if the two disagree.
fn lane_size(
    field: &Field,
    lanes: Option<usize>,
    length: Option<usize>,
    size: usize,
) -> Option<usize> {
    let possible: &[usize] = if field.is_float() {
        &[8, 4, 2]
    } else {
        &[8, 4, 2, 1]
    };
    let Some(lanes) = lanes else {
        // A scalar has been promoted, so a float is as wide as it was stored, and an integer is cut back.
        let wanted = if field.is_float() || field.conversion == 'p' {
            8
        } else {
            length.unwrap_or(4)
        };
        return (possible.contains(&size) && (field.conversion != 's' || size == 4)).then_some(
            if field.conversion == 's' {
                4
            } else {
                wanted.min(size)
            },
        );
    };
    // Three lanes may be stored as four.
    let stored = |lane: usize| {
        [lanes, lanes.next_power_of_two()]
            .iter()
            .any(|lanes| [lanes * lane, (lanes * lane).next_multiple_of(4)].contains(&size))
    };
    possible
        .iter()
        .copied()
        .find(|&lane| length.is_none_or(|length| length == lane) && stored(lane))
}
