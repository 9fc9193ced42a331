//! Tests the decoder against the C library's `snprintf`, which this module wraps.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_longlong};

use fastrand::Rng;
use half::f16;

use super::decode;
use crate::manifest::PrintfString;

const LITERAL: &str = "a literal, 100%";

enum Argument {
    Int(c_int),
    LongLong(c_longlong),
    Double(f64),
    Literal,
}

fn snprintf(format: &str, argument: Argument) -> String {
    let (format, literal) = (
        CString::new(format).unwrap(),
        CString::new(LITERAL).unwrap(),
    );
    let mut out = [0u8; 1024];
    let (to, room, format) = (
        out.as_mut_ptr().cast::<c_char>(),
        out.len(),
        format.as_ptr(),
    );
    // SAFETY: `to` has `room` bytes, and each format has one conversion, of its argument's type.
    let length = unsafe {
        match argument {
            Argument::Int(value) => libc::snprintf(to, room, format, value),
            Argument::LongLong(value) => libc::snprintf(to, room, format, value),
            Argument::Double(value) => libc::snprintf(to, room, format, value),
            Argument::Literal => libc::snprintf(to, room, format, literal.as_ptr()),
        }
    };
    String::from_utf8(out[..length as usize].to_vec()).unwrap()
}

/// Any bits, or a round number: ties and carries are where printing goes wrong.
fn float(rng: &mut Rng, size: usize) -> (u64, f64) {
    let special = [
        0.0,
        -0.0,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
        5e-324,
        0.0001,
        0.00001,
        1e15,
    ];
    let chosen = match rng.u8(..8) {
        0 => rng.choice(special),
        1..4 => Some(
            f64::from(rng.i32(-20000..20000))
                / rng.choice([1.0, 2.0, 8.0, 10.0, 1024.0, 1e6]).unwrap(),
        ),
        _ => None,
    };
    match size {
        2 => {
            let value = chosen.map_or(f16::from_bits(rng.u16(..)), f16::from_f64);
            (value.to_bits().into(), value.into())
        }
        4 => {
            let value = chosen.map_or(f32::from_bits(rng.u32(..)), |value| value as f32);
            (value.to_bits().into(), value.into())
        }
        _ => {
            let value = chosen.unwrap_or(f64::from_bits(rng.u64(..)));
            (value.to_bits(), value)
        }
    }
}

/// A random conversion: as OpenCL writes it, its argument's bytes, and what C prints for it.
fn conversion(rng: &mut Rng) -> (String, Vec<u8>, String) {
    let letter = rng
        .choice("diouxXfFeEgGaAcs".chars().collect::<Vec<_>>())
        .unwrap();
    let (is_float, is_text) = ("fFeEgGaA".contains(letter), "cs".contains(letter));
    let flags = if is_text { "-" } else { "-+ #0" };
    let mut field: String = "%"
        .chars()
        .chain(flags.chars().filter(|_| rng.u8(..4) == 0))
        .collect();
    if rng.bool() {
        field += &rng.u8(1..30).to_string();
    }
    if rng.bool() && letter != 'c' {
        field += &format!(".{}", rng.u8(..20));
    }
    let lanes = rng
        .choice([1, 1, 1, 2, 3, 4, 8, 16])
        .filter(|_| !is_text)
        .unwrap_or(1);
    let sizes: &[usize] = match (is_text, is_float, lanes) {
        (true, ..) => &[4],
        (_, true, 1) => &[4, 8],
        (_, true, _) => &[2, 4, 8],
        _ => &[1, 2, 4, 8],
    };
    let size = *rng.choice(sizes).unwrap();
    let [length, c_length] =
        [["hh", "h", "hl", "l"], ["hh", "h", "", "ll"]].map(|names| names[size.ilog2() as usize]);
    let c_length = if is_float { "" } else { c_length };
    let (mut bytes, mut texts) = (Vec::new(), Vec::new());
    for _ in 0..lanes {
        let any = (rng.i64(..) >> rng.u32(..64)) as u64;
        let (bits, argument) = match letter {
            's' => (1, Argument::Literal),
            'c' => (32 + any % 95, Argument::Int(32 + (any % 95) as c_int)),
            _ if is_float => Some(float(rng, size))
                .map(|(bits, value)| (bits, Argument::Double(value)))
                .unwrap(),
            _ if size == 8 => (any, Argument::LongLong(any as c_longlong)),
            _ => (any, Argument::Int(any as c_int)),
        };
        bytes.extend(&bits.to_le_bytes()[..if lanes == 1 { size.max(4) } else { size }]);
        texts.push(snprintf(&format!("{field}{c_length}{letter}"), argument));
    }
    if lanes == 3 && rng.bool() {
        bytes.extend(vec![0xee; size]);
    }
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let middle = if lanes > 1 {
        format!("v{lanes}{length}")
    } else {
        c_length.replace("ll", "l")
    };
    (format!("{field}{middle}{letter}"), bytes, texts.join(","))
}

/// glibc drops the zeros that `%#g` must keep when rounding carries into a power of ten: "1.e+06".
fn meets_glibc_fault(format: &str, text: &str) -> bool {
    format.contains('#') && format.ends_with(['g', 'G']) && text.to_lowercase().contains("1.e+")
}

#[test]
fn the_decoder_agrees_with_snprintf() {
    for seed in 0..30_000 {
        let mut rng = Rng::with_seed(seed);
        let (mut format, mut sizes, mut record, mut expected) =
            (String::new(), Vec::new(), vec![0; 4], String::new());
        for _ in 0..rng.usize(1..4) {
            let (written, bytes, text) = conversion(&mut rng);
            if !meets_glibc_fault(&written, &text) {
                format += &format!("{written}|%%");
                expected += &format!("{text}|%");
                sizes.push(bytes.len() as u32);
                record.extend(bytes);
            }
        }
        let buffer = [&(record.len() as u32 / 4).to_le_bytes()[..], &record].concat();
        let strings = [
            PrintfString {
                id: 0,
                text: format.clone(),
                argument_sizes: sizes,
            },
            PrintfString {
                id: 1,
                text: LITERAL.into(),
                argument_sizes: Vec::new(),
            },
        ];
        assert_eq!(
            decode(&buffer, &strings).map(|printed| printed.text),
            Ok(expected),
            "seed {seed}: {format}"
        );
    }
}
