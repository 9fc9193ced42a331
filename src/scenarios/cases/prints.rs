//! Checks what a kernel printed against a case's `prints`.

use crate::dispatch::printf::Printed;

pub enum Prints {
    /// All of the text.
    Text(String),
    /// Its lines in any order, since invocations print in no set order.
    Lines(Vec<String>),
}

impl Prints {
    /// What is wrong with `printed`, which is `None` for a kernel without a printf buffer.
    pub fn mismatch(&self, printed: Option<&Printed>) -> Option<String> {
        if let Some(loss) = printed.and_then(Printed::loss) {
            return Some(format!("`prints` cannot be checked: {loss}"));
        }
        let text = printed.map_or("", |printed| &printed.text);
        match self {
            Self::Text(expected) => (text != expected)
                .then(|| format!("expected it to print {expected:?}, got {:?}", start(text))),
            Self::Lines(expected) => {
                let mut got: Vec<&str> = text.lines().collect();
                for line in expected {
                    match got.iter().position(|got| got == line) {
                        Some(position) => _ = got.remove(position),
                        None => {
                            return Some(format!(
                                "expected it to print the line {line:?}, got {:?}",
                                start(text)
                            ));
                        }
                    }
                }
                got.first()
                    .map(|line| format!("it also printed the line {:?}", start(line)))
            }
        }
    }
}

fn start(text: &str) -> String {
    let mut start: String = text.chars().take(400).collect();
    start.extend((start.len() < text.len()).then_some("..."));
    start
}
