//! Enums whose values users spell.

#[derive(Debug, thiserror::Error)]
#[error("`{found}` is not one of {}", .known.join(", "))]
pub struct NotOneOf {
    pub found: String,
    pub known: Vec<&'static str>,
}

/// Defines an enum whose values have one spelling in flags, manifests and messages.
macro_rules! spelt {
    ($(#[$doc:meta])* $name:ident { $($value:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $(#[serde(rename = $text)] $value),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$value),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$value => $text),* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::support::spelling::NotOneOf;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let known = Self::ALL.iter().copied().find(|value| value.name() == text);
                known.ok_or_else(|| $crate::support::spelling::NotOneOf { found: text.to_owned(), known: vec![$($text),*] })
            }
        }
    };
}
pub(crate) use spelt;
