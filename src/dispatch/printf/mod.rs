//! Turns the buffer that a kernel's `printf` calls fill into text.
//!
//! The buffer is of 32-bit words. The first counts the words that calls have asked for, whether or not
//! they fitted. Then comes a record for each call: its format's id, and its arguments, each in whole words.

mod error;
mod format;
mod number;
#[cfg(all(test, target_env = "gnu"))]
mod snprintf;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use self::error::PrintfError;
use self::format::Format;
use crate::manifest::PrintfString;

/// Wide fields could make gigabytes of a small buffer. Calls past this much text count as lost.
const MOST_TEXT: usize = 16 << 20;

/// What a dispatch printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Printed {
    pub text: String,
    /// The bytes of records that calls asked room for, and how many of those are not in `text`.
    pub asked_bytes: u64,
    pub lost_bytes: u64,
}

impl Printed {
    /// Says how much is missing, if anything is.
    pub fn loss(&self) -> Option<String> {
        let (lost, asked) = (self.lost_bytes, self.asked_bytes);
        let share = 100.0 * lost as f64 / asked as f64;
        (lost > 0).then(|| {
            format!("the printf buffer overflowed: {lost} of {asked} bytes were lost ({share:.0}%)")
        })
    }
}

/// Fails, with the cause, on a buffer that the calls cannot have written, and on a wrong format.
pub fn decode(buffer: &[u8], strings: &[PrintfString]) -> Result<Printed, PrintfError> {
    let (counter, records) = buffer.split_first_chunk().ok_or(PrintfError::NoCounter)?;
    let asked_bytes = u64::from(u32::from_le_bytes(*counter)) * 4;
    let overflowed = asked_bytes > records.len() as u64;
    let records = if overflowed {
        records
    } else {
        &records[..asked_bytes as usize]
    };
    let by_id: HashMap<u32, &PrintfString> =
        strings.iter().map(|string| (string.id, string)).collect();
    let mut formats = HashMap::new();
    let (mut text, mut rest) = (Vec::new(), records);
    while let Some((id, arguments)) = rest.split_first_chunk().filter(|_| text.len() < MOST_TEXT) {
        let (id, at) = (u32::from_le_bytes(*id), 4 + records.len() - rest.len());
        let string = by_id
            .get(&id)
            .ok_or(PrintfError::UnknownFormat { at, id })?;
        let size: u64 = string
            .argument_sizes
            .iter()
            .map(|&size| u64::from(size).next_multiple_of(4))
            .sum();
        let (arguments, after) = match usize::try_from(size)
            .ok()
            .and_then(|size| arguments.split_at_checked(size))
        {
            Some(parts) => parts,
            None if overflowed => break,
            None => return Err(PrintfError::CutRecord { at }),
        };
        let format = formats
            .entry(id)
            .or_insert_with(|| Format::parse(&string.text, &string.argument_sizes));
        let format = format
            .as_ref()
            .map_err(|cause| PrintfError::Format(string.text.clone(), cause.clone()))?;
        format
            .write(
                arguments,
                &|id| Some(by_id.get(&id)?.text.as_str()),
                &mut text,
            )
            .map_err(|id| PrintfError::UnknownString { at, id })?;
        rest = after;
    }
    let lost_bytes = asked_bytes - (records.len() - rest.len()) as u64;
    Ok(Printed {
        text: String::from_utf8_lossy(&text).into_owned(),
        asked_bytes,
        lost_bytes,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn string(id: u32, text: &str, argument_sizes: &[u32]) -> PrintfString {
        PrintfString {
            id,
            text: text.into(),
            argument_sizes: argument_sizes.into(),
        }
    }

    fn decoded(words: &[u32], strings: &[PrintfString]) -> Result<Printed, PrintfError> {
        decode(
            &words
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect::<Vec<u8>>(),
            strings,
        )
    }

    fn one_call(format: &str, sizes: &[u32], arguments: &[u32]) -> Result<String, PrintfError> {
        let words = [&[arguments.len() as u32 + 1, 0], arguments].concat();
        decoded(
            &words,
            &[string(0, format, sizes), string(7, "50% %d", &[])],
        )
        .map(|printed| printed.text)
    }

    #[test]
    fn vectors_halves_strings_and_percent_signs_print_as_opencl_says() {
        let floats = [1.0f32, -2.5, 3.0, 4.0].map(f32::to_bits);
        assert_eq!(
            one_call("%.1v4hlf!", &[16], &floats).unwrap(),
            "1.0,-2.5,3.0,4.0!"
        );
        assert_eq!(
            one_call(
                "%v3hlg %v3g",
                &[16, 12],
                &[&floats[..], &floats[1..]].concat()
            )
            .unwrap(),
            "1,-2.5,3 -2.5,3,4"
        );
        assert_eq!(
            one_call("%v2hg %g", &[4, 2], &[0xc000_3e00, 0x3800]).unwrap(),
            "1.5,-2 0.5"
        );
        assert_eq!(
            one_call("%#v2hhx %v4hhd", &[4, 4], &[0xfa01, 0x80ff_0201]).unwrap(),
            "0x1,0xfa 1,2,-1,-128"
        );
        assert_eq!(
            one_call("[%8s] 100%% %p", &[4, 4], &[7, 0x10]).unwrap(),
            "[  50% %d] 100% 0x10"
        );
    }

    #[test]
    fn an_overflow_keeps_whole_calls_and_counts_the_rest() {
        let printed = decoded(&[10, 0, 1, 0, 2, 0], &[string(0, "%d;", &[4])]).unwrap();
        assert_eq!(
            printed,
            Printed {
                text: "1;2;".into(),
                asked_bytes: 40,
                lost_bytes: 24
            }
        );
    }

    #[test]
    fn damage_and_wrong_formats_are_errors_that_say_where() {
        let strings = [string(0, "%d", &[4])];
        assert!(
            decoded(&[4, 0, 1, 9, 1], &strings)
                .unwrap_err()
                .to_string()
                .ends_with("byte 12 has the unknown format id 9")
        );
        assert!(
            decoded(&[1, 0, 1], &strings)
                .unwrap_err()
                .to_string()
                .ends_with("its counter ends inside the record at byte 4")
        );
        assert!(
            decoded(&[], &strings)
                .unwrap_err()
                .to_string()
                .ends_with("it has no counter")
        );
        assert!(
            one_call("%s", &[4], &[8])
                .unwrap_err()
                .to_string()
                .ends_with("passes the unknown string id 8 to %s")
        );
        for (format, cause) in [
            ("%d %d", "has no argument for `%d`"),
            ("%n", "has the unknown conversion `%n`"),
            ("%*d", "has the unknown conversion `%*`"),
            ("%v5d", "has a vector of 5 in `%v5d`"),
            ("%v4hlf", "passes 4 bytes to `%v4hlf`"),
            ("%99999999999d", "has a width or precision over 4096"),
            ("%-", "ends inside `%-`"),
        ] {
            assert_eq!(
                one_call(format, &[4], &[0]).unwrap_err().to_string(),
                format!("the printf format {format:?} {cause}")
            );
        }
    }

    #[test]
    fn random_formats_and_buffers_give_text_or_an_error() {
        let (mut rng, mut outcomes) = (fastrand::Rng::with_seed(8), [0; 2]);
        let pieces = [
            "%", "%", "%%", "v", "2", "3", "16", ".", "h", "l", "#", "0", "d", "f", "a", "g", "s",
            "c", "é",
        ];
        for _ in 0..100_000 {
            let format: String = (0..rng.usize(..7))
                .map(|_| rng.choice(pieces).unwrap())
                .collect();
            let sizes: Vec<u32> = (0..rng.usize(..3))
                .map(|_| rng.choice([0, 1, 2, 4, 6, 8, 16, u32::MAX]).unwrap())
                .collect();
            let words: Vec<u32> = (0..rng.usize(..12))
                .map(|_| rng.u32(..) >> rng.u32(..32) >> rng.u32(..32))
                .collect();
            let outcome = decoded(&words, &[string(0, &format, &sizes)]);
            assert!(
                outcome
                    .as_ref()
                    .is_ok_and(|printed| printed.lost_bytes <= printed.asked_bytes)
                    || outcome.is_err()
            );
            outcomes[usize::from(outcome.is_ok())] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 10_000), "{outcomes:?}");
    }
}
