//! Turns a compiler's log, which is all that it gives, into a typed error.

use super::error::{Objection, TranslateError, TranslateFault};

/// The first error: compilers go on after one, and most of what follows is its echo.
pub fn first_error(log: &str, files: &[&str]) -> TranslateError {
    // `file:3: error: x` from glslc, `file:3:9: error: x` from clang's family, `file(3): error 30015: x` from Slang.
    let first = |tags: &[&str]| {
        log.lines().find_map(|line| {
            let (place, rest) = tags
                .iter()
                .filter_map(|tag| line.split_once(tag))
                .min_by_key(|(place, _)| place.len())?;
            Some((
                place.trim_start_matches("./"),
                rest.split_once(": ")?.1.trim(),
            ))
        })
    };
    // Where warnings are errors, the only error may be a summary with no line.
    let (error, warning) = (first(&[": error", ": fatal error"]), first(&[": warning"]));
    let has_line = |(place, _): &(&str, &str)| place.contains([':', '(']);
    let Some((place, message)) = error.filter(has_line).or(warning).or(error) else {
        return Objection(log.lines().take(10).collect::<Vec<_>>().join("\n")).into();
    };
    let in_file = |(index, file): (usize, &&str)| {
        let rest = place.strip_prefix(*file)?.strip_prefix([':', '('])?;
        Some((index, rest.split([':', ')', ',']).next()?.parse().ok()?))
    };
    let (file, line) = files
        .iter()
        .enumerate()
        .find_map(in_file)
        .unwrap_or_default();
    let token = message.split('\'').nth(1).unwrap_or_default().to_owned();
    let is_unknown = ["undeclared identifier", "no matching overloaded function"]
        .iter()
        .any(|words| message.contains(words));
    let objection = Objection::of(message.trim_start_matches("'' :").trim());
    let cause = if is_unknown {
        TranslateFault::UnknownName(objection)
    } else {
        TranslateFault::Refused(objection)
    };
    TranslateError {
        cause,
        file,
        line,
        token,
    }
}
