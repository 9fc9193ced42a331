//! Makes legal, distinct identifiers from any names.

use std::collections::{HashMap, HashSet};

use crate::support::digest::Digest;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Cpp,
    Rust,
    /// Legal in both.
    Any,
}

/// Keywords of C and C++, and the lower-case or mixed-case macros of common headers.
const CPP_RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const consteval constexpr constinit const_cast continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void \
    volatile wchar_t while xor xor_eq std assert errno i386 linux offsetof stderr stdin stdout unix";

/// Keywords of Rust.
const RUST_RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self static struct \
    super trait true try type typeof unsafe unsized use virtual where while yield";

fn is_reserved(word: &str, language: Language) -> bool {
    // By custom such a name is a macro.
    let capitals = word.len() > 1
        && word.bytes().filter(u8::is_ascii_uppercase).count() > 1
        && !word.bytes().any(|byte| byte.is_ascii_lowercase());
    let listed = |list: &str| list.split(' ').any(|reserved| reserved == word);
    (language != Language::Rust && (capitals || listed(CPP_RESERVED)))
        || (language != Language::Cpp && listed(RUST_RESERVED))
}

#[derive(Debug, thiserror::Error)]
#[error("expected an identifier that is no keyword of C++, such as `shaders`")]
pub struct BadRegistryName;

/// `--name` becomes file names, a C prefix and a C++ namespace.
pub fn check_registry_name(name: &str) -> Result<String, BadRegistryName> {
    match words(name).join("_") {
        legal
            if legal == name
                && name.starts_with(|c: char| c.is_ascii_alphabetic())
                && !CPP_RESERVED.split(' ').any(|word| word == name) =>
        {
            Ok(legal)
        }
        _ => Err(BadRegistryName),
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect()
}

/// One identifier for each of the distinct `names`, as near to it as the language allows.
pub fn identifiers<'a>(
    names: impl Iterator<Item = &'a str>,
    language: Language,
    taken: &[&str],
) -> Vec<String> {
    distinct(
        names
            .map(|name| (name.to_owned(), words(name).join("_")))
            .collect(),
        "v",
        language,
        taken,
    )
}

/// The same in capitals, for Rust's constants.
pub fn capital_identifiers<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names = names.map(|name| (name.to_owned(), words(name).join("_").to_uppercase()));
    distinct(names.collect(), "V", Language::Rust, &[])
}

/// For the members of a structure, which keep their capitals and their underscores. Their names need not differ.
pub fn member_identifiers<'a>(
    names: impl Iterator<Item = &'a str>,
    language: Language,
) -> Vec<String> {
    let keywords = if language == Language::Rust {
        RUST_RESERVED
    } else {
        CPP_RESERVED
    };
    let is_plain = |name: &str| {
        let start = name
            .strip_prefix('_')
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()))
            .unwrap_or(name);
        start.starts_with(|c: char| c.is_ascii_alphabetic())
            && !name.contains("__")
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    // In C++, a member may not hide a type that its structure uses.
    let is_taken = |name: &str| {
        keywords.split(' ').any(|keyword| keyword == name)
            || (language != Language::Rust
                && (name == "NULL" || (name.contains("int") && name.ends_with("_t"))))
    };
    let names = Vec::from_iter(names);
    let mut given: Vec<String> = Vec::new();
    for &name in &names {
        let mut word = if is_plain(name) {
            name.to_owned()
        } else {
            words(name).join("_")
        };
        if !is_plain(&word) {
            word.insert(0, 'v');
        }
        let mut candidates = [word.clone(), format!("{word}_")]
            .into_iter()
            .chain((2..).map(|number| format!("{word}_{number}")));
        let is_free = |word: &String| {
            !is_taken(word)
                && !given.contains(word)
                && (word == name || !names.contains(&word.as_str()))
        };
        given.extend(candidates.find(is_free));
    }
    given
}

/// As [`identifiers`], in CamelCase, for types and their values. Each name comes with the text to spell.
pub fn camel_identifiers(
    names: Vec<(String, String)>,
    language: Language,
    taken: &[&str],
) -> Vec<String> {
    distinct(
        names
            .into_iter()
            .map(|(name, text)| (name, camel(&text)))
            .collect(),
        "V",
        language,
        taken,
    )
}

fn camel(text: &str) -> String {
    let spelt = [
        ("+", " plus "),
        ("-", " minus "),
        ("*", " times "),
        ("/", " over "),
    ];
    let text = spelt
        .into_iter()
        .fold(text.to_owned(), |text, (symbol, word)| {
            text.replace(symbol, word)
        });
    let mut out = String::new();
    for word in words(&text) {
        if out.ends_with(|c: char| c.is_ascii_digit())
            && word.starts_with(|c: char| c.is_ascii_digit())
        {
            out.push('_');
        }
        let rest = if word.bytes().any(|byte| byte.is_ascii_lowercase()) {
            word[1..].to_owned()
        } else {
            word[1..].to_lowercase()
        };
        out += &(word[..1].to_uppercase() + &rest).replace("Dtype", "DType");
    }
    if text.is_empty() { "Empty".into() } else { out }
}

/// Of names that come to one identifier, one that is spelt exactly so keeps it; the rest get digits of
/// their own digest, which do not move when other names come and go.
fn distinct(
    mut names: Vec<(String, String)>,
    prefix: &str,
    language: Language,
    taken: &[&str],
) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (_, word) in &mut names {
        if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
            word.insert_str(0, prefix);
        }
        if is_reserved(word, language) || taken.contains(&word.as_str()) {
            word.push('_');
        }
        *uses.entry(word.clone()).or_default() += 1;
    }
    let mut given: HashSet<String> = uses.keys().cloned().collect();
    let choose = |(name, word): (String, String)| {
        if uses[&word] == 1 || name == word {
            return word;
        }
        let digest = Digest::of(&name).to_string();
        let mut candidates = (6..=digest.len())
            .map(|digits| format!("{}_{}", word.trim_end_matches('_'), &digest[..digits]));
        candidates
            .find(|candidate| given.insert(candidate.clone()))
            .unwrap_or(word)
    };
    names.into_iter().map(choose).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_kept_where_the_language_allows() {
        let names = ["scale_half", "2d", "class", "a-b", "a_b", "EOF"];
        assert_eq!(
            identifiers(names.into_iter(), Language::Cpp, &[]),
            ["scale_half", "v2d", "class_", "a_b_d44362", "a_b", "EOF_"]
        );
        let values = ["IN_DTYPE", "texture3d", "-0.5", "X + Y", ""]
            .map(|text| (text.to_owned(), text.to_owned()));
        assert_eq!(
            camel_identifiers(values.into(), Language::Rust, &[]),
            ["InDType", "Texture3d", "Minus0_5", "XPlusY", "Empty"]
        );
    }

    #[test]
    fn any_distinct_names_give_distinct_legal_identifiers() {
        let pieces = [
            "a", "A", "_", "-", "1", "v", "é", "\"", "*/", "if", "self", "Self", " ", "get",
        ];
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut name = || {
                (0..random.usize(0..4))
                    .map(|_| pieces[random.usize(..pieces.len())])
                    .collect::<String>()
            };
            let names: std::collections::BTreeSet<String> = (0..60).map(|_| name()).collect();
            let pairs = names
                .iter()
                .map(|name| (name.clone(), name.clone()))
                .collect();
            for made in [
                identifiers(names.iter().map(String::as_str), Language::Any, &["get"]),
                camel_identifiers(pairs, Language::Any, &["get"]),
            ] {
                assert_eq!(
                    made.iter().collect::<HashSet<_>>().len(),
                    names.len(),
                    "seed {seed}"
                );
                for word in made {
                    let plain = word.starts_with(|c: char| c.is_ascii_alphabetic())
                        && word
                            .bytes()
                            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                    assert!(
                        plain
                            && !word.contains("__")
                            && !["if", "self", "Self", "get"].contains(&word.as_str()),
                        "seed {seed}: {word}"
                    );
                }
            }
        }
    }
}
