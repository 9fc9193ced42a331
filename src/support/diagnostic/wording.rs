//! Helps to word messages.

/// `text` with control characters spelt out, so that a name cannot steer the terminal.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\t' {
            out.extend(c.escape_default())
        } else {
            out.push(c)
        }
    }
    out
}

/// The candidates that look like a misspelling of `wrong`, nearest first.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let lower = wrong.to_lowercase();
    let allowed = (wrong.len() / 3).clamp(usize::from(wrong.len() > 2), 6);
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|name| {
            *name != wrong && name.len() <= 256 && name.len().abs_diff(wrong.len()) <= allowed
        })
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().map(|(_, name)| name).collect()
}

/// "1 variant", "2 variants".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distant_name_is_not_suggested() {
        assert_eq!(nearest("SETP", ["STEP", "WIDTH", "step_size"]), ["STEP"]);
        assert!(nearest("x", ["y"]).is_empty());
    }
}
