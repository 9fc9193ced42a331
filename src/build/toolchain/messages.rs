//! Turns a compiler's log, which is all that it gives, into typed errors and warnings.

use super::error::{Objection, TranslateError, TranslateFault};

const ERROR: [&str; 2] = [": error", ": fatal error"];
const WARNING: [&str; 1] = [": warning"];

/// The first error: compilers go on after one, and most of what follows is its echo.
pub fn first_error(log: &str, files: &[&str]) -> TranslateError {
    let lines = on_single_lines(log);
    // Where warnings are errors, the only error may be a summary with no line.
    let has_line = |(place, _): &(&str, &str)| place.contains([':', '(']);
    let errors = || tagged(&lines, &ERROR);
    let has_summary_only = || {
        errors().all(|(_, message)| message.contains("warning") || message.contains("generated"))
    };
    let warning = tagged(&lines, &WARNING)
        .next()
        .filter(|_| has_summary_only());
    match errors().find(has_line).or(warning).or(errors().next()) {
        Some(found) => typed(found, files),
        None => Objection(log.lines().take(10).collect::<Vec<_>>().join("\n")).into(),
    }
}

pub fn warnings(log: &str, files: &[&str]) -> Vec<TranslateError> {
    tagged(&on_single_lines(log), &WARNING)
        .map(|found| typed(found, files))
        .collect()
}

/// The place and the message of each line with one of `tags`: `file:3: error: x` from glslc, `file:3:9: error: x`
/// from clang's family, and `file(3): error 30015: x` from older Slang.
fn tagged<'a>(lines: &'a [String], tags: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    lines.iter().filter_map(|line| {
        let (place, rest) = tags
            .iter()
            .filter_map(|tag| line.split_once(tag))
            .min_by_key(|(place, _)| place.len())?;
        Some((
            place.trim_start_matches("./"),
            rest.split_once(": ")?.1.trim(),
        ))
    })
}

/// The log, with each report that starts with its kind put in the usual form. Slang draws a picture of the line below it.
fn on_single_lines(log: &str) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), log.lines().peekable());
    while let Some(line) = rest.next() {
        let kind = ["error", "fatal error", "warning"]
            .into_iter()
            .find(|kind| {
                line.strip_prefix(kind)
                    .is_some_and(|after| after.starts_with(['[', ':']))
            });
        let (Some(kind), Some((_, mut message))) = (kind, line.split_once(": ")) else {
            // glslang goes on with an example in a line that has the file's name, but no number.
            let example = rest.next_if(|_| line.trim_end().ends_with("e.g.:"));
            let example = example.and_then(|next| next.split_once(": "));
            lines.push(example.map_or(line.to_owned(), |(_, text)| {
                format!("{} {}", line.trim_end(), text.trim())
            }));
            continue;
        };
        let place = rest
            .next_if(|next| next.trim_start().starts_with("--> "))
            .map_or("", |next| &next.trim_start()[4..]);
        while let Some(drawn) = rest.next_if(|next| !place.is_empty() && next.contains('|')) {
            let under = drawn.trim_start().strip_prefix('|').map_or("", str::trim);
            let label = under
                .strip_prefix('^')
                .map_or("", |label| label.trim_start_matches('^').trim());
            if label.len() > message.len() {
                message = label;
            }
        }
        lines.push(format!("{place}: {kind}: {message}"));
    }
    lines
}

fn typed((place, message): (&str, &str), files: &[&str]) -> TranslateError {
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
    let is_unknown = [
        "undeclared identifier",
        "undefined identifier",
        "no matching overloaded function",
    ]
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
