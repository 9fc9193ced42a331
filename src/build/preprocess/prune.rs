//! Parts the code that a variant uses from the functions and structs that nothing names.
//!
//! glslang reads a shader once, from the top. So whether it accepts an item depends only on the item, on the earlier
//! items that declare a name in it, and on the ambient ones. An item's key covers those, and an item that has passed
//! under a key passes wherever it has that key again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::outline::{Outline, Role};
use super::symbols::{Symbol, Symbols};
use crate::support::digest::Digest;

/// A variant's preprocessed code.
pub struct Pruned {
    text: String,
    pieces: Vec<Piece>,
    /// The name of a struct that is over the limit of members.
    pub oversized_struct: Option<String>,
}

/// One top-level item.
struct Piece {
    text: Range<usize>,
    /// Only an unused piece has one, and what it rests on.
    key: Option<Digest>,
    /// The earlier pieces that it rests on directly.
    needs: Vec<usize>,
    role: Role,
    is_used: bool,
}

impl Pruned {
    /// `setting` stands for the stage and the target.
    pub(super) fn of(outline: &Outline, symbols: &Symbols, setting: Digest) -> Self {
        let mut text = String::new();
        let mut pieces: Vec<Piece> = Vec::with_capacity(outline.items.len());
        // An item mentions what it declares, so it rests on any earlier declaration of the name.
        let mut latest: FxHashMap<Symbol, usize> = FxHashMap::default();
        let mut ambient = None;
        for (number, item) in outline.items.iter().enumerate() {
            let start = text.len();
            symbols.write(item.tokens, &mut text);
            text.push('\n');
            let names = item.mentions().chain(item.declares.iter().copied());
            let mut needs = Vec::from_iter(
                names
                    .filter_map(|name| latest.get(&name).copied())
                    .chain(ambient),
            );
            needs.sort_unstable();
            needs.dedup();
            pieces.push(Piece {
                text: start..text.len(),
                key: None,
                needs,
                role: item.role,
                is_used: item.role != Role::Optional,
            });
            latest.extend(item.declares.iter().map(|&name| (name, number)));
            if item.role == Role::Ambient {
                ambient = Some(number);
            }
        }
        // A prototype names a function that comes later, so this goes by the last declaration of each name.
        let mut waiting =
            Vec::from_iter((0..pieces.len()).filter(|&number| pieces[number].is_used));
        while let Some(number) = waiting.pop() {
            let named = outline.items[number]
                .mentions()
                .filter_map(|name| latest.get(&name).copied());
            for other in named.chain(pieces[number].needs.clone()) {
                if !std::mem::replace(&mut pieces[other].is_used, true) {
                    waiting.push(other);
                }
            }
        }
        let oversized_struct = outline
            .oversized
            .map(|name| symbols.spelling(name).to_owned());
        let mut pruned = Self {
            text,
            pieces,
            oversized_struct,
        };
        pruned.add_keys(setting);
        pruned
    }

    fn add_keys(&mut self, setting: Digest) {
        let wanted = self.with_what_they_rest_on(|piece| !piece.is_used);
        let mut keyed = Vec::new();
        for number in (0..self.pieces.len()).filter(|&number| wanted[number]) {
            let piece = &self.pieces[number];
            keyed.clear();
            keyed.extend(setting.0);
            keyed.extend(piece.needs.len().to_le_bytes());
            for key in piece.needs.iter().flat_map(|&need| &self.pieces[need].key) {
                keyed.extend(key.0);
            }
            keyed.extend(self.text[piece.text.clone()].as_bytes());
            self.pieces[number].key = Some(Digest::of(&keyed));
        }
    }

    /// For each piece, whether it is chosen, or a chosen one rests on it.
    fn with_what_they_rest_on(&self, is_chosen: impl Fn(&Piece) -> bool) -> Vec<bool> {
        let mut wanted = Vec::from_iter(self.pieces.iter().map(is_chosen));
        for (number, piece) in self.pieces.iter().enumerate().rev() {
            if wanted[number] {
                for &need in &piece.needs {
                    wanted[need] = true;
                }
            }
        }
        wanted
    }

    /// A shader that gives the same module as the whole.
    pub fn used_code(&self) -> String {
        self.text_of(|number| self.pieces[number].is_used)
    }

    /// The keys of the functions and structs that are not used.
    pub fn unused_keys(&self) -> impl Iterator<Item = Digest> {
        let unused = self.pieces.iter().filter(|piece| !piece.is_used);
        unused.filter_map(|piece| piece.key)
    }

    /// A shader that shows glslang each unused item which has not passed yet; `None` if there is none.
    pub fn unused_code(&self, has_passed: impl Fn(&Digest) -> bool) -> Option<String> {
        let is_new = |piece: &Piece| !piece.is_used && !piece.key.as_ref().is_some_and(&has_passed);
        if !self.pieces.iter().any(is_new) {
            return None;
        }
        // Some stages do not link without their layouts, wherever those stand.
        let wanted =
            self.with_what_they_rest_on(|piece| is_new(piece) || piece.role == Role::Ambient);
        Some(self.text_of(|number| wanted[number]) + "void main(){}\n")
    }

    fn text_of(&self, is_wanted: impl Fn(usize) -> bool) -> String {
        let pieces = self
            .pieces
            .iter()
            .enumerate()
            .filter(|(number, _)| is_wanted(*number));
        pieces
            .map(|(_, piece)| &self.text[piece.text.clone()])
            .collect()
    }
}
