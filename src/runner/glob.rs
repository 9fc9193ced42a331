//! Matches variant names against patterns with `*` and `?`.

pub fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name): (Vec<char>, Vec<char>) = (pattern.chars().collect(), name.chars().collect());
    // Only the last star is ever worth going back to.
    let (mut p, mut n, mut star) = (0, 0, None);
    while n < name.len() {
        (p, n) = match (pattern.get(p), star) {
            (Some('*'), _) => *star.insert((p + 1, n)),
            (Some(&c), _) if c == '?' || c == name[n] => (p + 1, n + 1),
            (_, Some((after, start))) => *star.insert((after, start + 1)),
            (_, None) => return false,
        };
    }
    pattern[p..].iter().all(|&c| c == '*')
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_pattern_must_cover_the_whole_name() {
        assert!(matches("scale_*", "scale_half") && matches("*_h?lf*", "a_h_half") && matches("*", ""));
        assert!(!matches("scale", "scale_half") && !matches("*_half", "a_half_b") && !matches("?", ""));
    }
}
