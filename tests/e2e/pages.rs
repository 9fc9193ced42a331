//! Takes code blocks from the manual, so that tests run what readers see.

use crate::project::checkout;

/// A page of the manual, by its path in the checkout.
pub struct Page {
    path: String,
    pub text: String,
}

impl Page {
    pub fn read(path: &str) -> Self {
        Self {
            path: path.into(),
            text: std::fs::read_to_string(checkout(path)).unwrap(),
        }
    }

    /// Each code block's language and text.
    pub fn blocks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text
            .split("```")
            .skip(1)
            .step_by(2)
            .map(|block| block.split_once('\n').unwrap())
    }

    /// What stands between the code blocks.
    pub fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }

    /// The blocks in `language`, of which there must be one at least.
    pub fn all(&self, language: &str) -> Vec<&str> {
        let found = Vec::from_iter(
            self.blocks()
                .filter(|block| block.0 == language)
                .map(|block| block.1),
        );
        assert!(!found.is_empty(), "{} has no {language} block", self.path);
        found
    }

    pub fn first(&self, language: &str) -> &str {
        self.all(language)[0]
    }
}
