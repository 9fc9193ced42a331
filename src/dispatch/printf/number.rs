//! Prints one value as C's `printf` does, whatever the host's C library and locale.

/// One conversion's flags, width and precision.
pub struct Field {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What stands before a signed number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
    pub conversion: char,
}

impl Field {
    pub fn new(flags: &str, width: usize, precision: Option<usize>, conversion: char) -> Self {
        let plus = ["+", " "]
            .into_iter()
            .find(|sign| flags.contains(sign))
            .unwrap_or("");
        let [left, zeros, alternate] = ['-', '0', '#'].map(|flag| flags.contains(flag));
        Self {
            left,
            zeros,
            alternate,
            plus,
            width,
            precision,
            conversion,
        }
    }

    pub fn is_float(&self) -> bool {
        "fFeEgGaA".contains(self.conversion)
    }

    pub fn text(&self, text: &[u8], out: &mut Vec<u8>) {
        self.pad(
            b"",
            &text[..text.len().min(self.precision.unwrap_or(usize::MAX))],
            false,
            out,
        );
    }

    /// Prints the number that `bits` holds in its lowest `width`.
    pub fn integer(&self, bits: u64, width: u32, out: &mut Vec<u8>) {
        let signed = (bits << (64 - width)) as i64 >> (64 - width);
        let (prefix, mut digits) = match self.conversion {
            'c' => return self.pad(b"", &[bits as u8], false, out),
            'd' | 'i' => (
                if signed < 0 { "-" } else { self.plus },
                signed.unsigned_abs().to_string(),
            ),
            'u' => ("", bits.to_string()),
            'o' => ("", format!("{bits:o}")),
            'p' => ("0x", format!("{bits:x}")),
            _ => (
                if self.alternate && bits != 0 {
                    "0x"
                } else {
                    ""
                },
                format!("{bits:x}"),
            ),
        };
        if let Some(precision) = self.precision {
            digits = format!("{:0>precision$}", digits.trim_start_matches('0'));
        }
        if self.conversion == 'o' && self.alternate && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.number(prefix, &digits, self.zeros && self.precision.is_none(), out);
    }

    pub fn float(&self, value: f64, out: &mut Vec<u8>) {
        let (sign, size) = (
            if value.is_sign_negative() {
                "-"
            } else {
                self.plus
            },
            value.abs(),
        );
        if !value.is_finite() {
            return self.number(sign, if value.is_nan() { "nan" } else { "inf" }, false, out);
        }
        let (conversion, precision) = (
            self.conversion.to_ascii_lowercase(),
            self.precision.unwrap_or(6),
        );
        let with_exponent =
            |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let (mut digits, suffix) = match conversion {
            'f' => (format!("{size:.precision$}"), String::new()),
            'e' => with_exponent(scientific(size, precision)),
            'a' => hexadecimal(size, self.precision),
            _ => {
                let decimals = precision.saturating_sub(1);
                match scientific(size, decimals) {
                    (_, exponent) if (-4..=decimals as i32).contains(&exponent) => (
                        format!("{size:.*}", (decimals as i32 - exponent) as usize),
                        String::new(),
                    ),
                    parts => with_exponent(parts),
                }
            }
        };
        match (self.alternate, digits.contains('.')) {
            (true, false) => digits.push('.'),
            (false, true) if conversion == 'g' => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        let prefix = format!("{sign}{}", if conversion == 'a' { "0x" } else { "" });
        self.number(&prefix, &(digits + &suffix), self.zeros, out);
    }

    fn number(&self, prefix: &str, digits: &str, zeros: bool, out: &mut Vec<u8>) {
        let start = out.len();
        self.pad(prefix.as_bytes(), digits.as_bytes(), zeros, out);
        if self.conversion.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
    }

    fn pad(&self, prefix: &[u8], body: &[u8], zeros: bool, out: &mut Vec<u8>) {
        let fill = |byte: u8| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        out.extend(match (self.left, zeros) {
            (true, _) => [prefix, body, &fill(b' ')].concat(),
            (false, true) => [prefix, &fill(b'0'), body].concat(),
            (false, false) => [&fill(b' '), prefix, body].concat(),
        });
    }
}

/// The digits and the power of ten. Rust rounds exactly, and ties to even, as C does.
fn scientific(size: f64, decimals: usize) -> (String, i32) {
    let text = format!("{size:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// The digits and the suffix of `%a`. With no precision there are as many digits as it takes.
fn hexadecimal(size: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (biased, fraction) = (
        (size.to_bits() >> 52) as i32,
        size.to_bits() & ((1 << 52) - 1),
    );
    let exponent = if size == 0.0 { 0 } else { biased.max(1) - 1023 };
    let needed = DIGITS - (fraction.trailing_zeros() as usize / 4).min(DIGITS);
    let precision = precision.unwrap_or(needed);
    let (kept, significand) = (
        precision.min(DIGITS),
        u64::from(biased > 0) << 52 | fraction,
    );
    let unit = 1u64 << (4 * (DIGITS - kept));
    let (whole, rest) = (significand / unit, significand % unit);
    let rounded = whole + u64::from(2 * rest + whole % 2 > unit);
    let mut digits = format!(
        "{rounded:0width$x}{}",
        "0".repeat(precision - kept),
        width = kept + 1
    );
    if precision > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{exponent:+}"))
}
