//! Cuts preprocessed code into its top-level items, and finds the names that each declares.
//!
//! It is no parser. An item that is not plainly a function or a struct is kept, and may be taken to declare too much.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unsure;
use super::effects::{Effect, Effects};
use super::symbols::{Kind, Symbol, Token};
use crate::support::limits;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A function or a struct that matters only to what names it.
    Optional,
    Kept,
    /// It bears on all that follows, with no name: a directive, a default precision or a default layout.
    Ambient,
}

pub struct Item<'a> {
    pub tokens: &'a [Token],
    pub role: Role,
    pub declares: Vec<Symbol>,
    is_function: bool,
}

pub struct Outline<'a> {
    pub items: Vec<Item<'a>>,
    /// The first struct that is over the limit of members.
    pub oversized: Option<Symbol>,
}

impl Item<'_> {
    /// Every name in it but those of members, some more than once.
    pub fn mentions(&self) -> impl Iterator<Item = Symbol> {
        let mut is_member = false;
        self.tokens.iter().filter_map(move |token| {
            let follows_dot = std::mem::replace(&mut is_member, token.is(b'.'));
            (token.kind == Kind::Name && !follows_dot).then_some(token.symbol)
        })
    }
}

impl<'a> Outline<'a> {
    pub fn of(mut rest: &'a [Token], effects: &Effects) -> Result<Self, Unsure> {
        let mut items = Vec::new();
        let mut seen = 0u8;
        // A constant index into one of these sets its size.
        let mut implicitly_sized = FxHashSet::default();
        while !rest.is_empty() {
            let (length, function) = first_item(rest)?;
            let (tokens, after) = rest.split_at(length);
            rest = after;
            let own = effects_in(tokens, effects);
            seen |= own;
            let mut item = Item {
                tokens,
                role: Role::Kept,
                declares: Vec::new(),
                is_function: function.is_some(),
            };
            if let Some(name) = function.or_else(|| struct_name(tokens)) {
                item.declares.push(name);
                if own & bit(Effect::Noted) == 0 {
                    item.role = Role::Optional;
                }
            } else if !sets_defaults(tokens) {
                item.declares = declared_names(tokens);
            } else if own & (bit(Effect::LocalSize) | bit(Effect::Mode)) == bit(Effect::LocalSize) {
                item.declares.push(Symbol::WORKGROUP_SIZE);
            } else {
                item.role = Role::Ambient;
            }
            if !item.is_function && has_implicit_size(tokens) {
                implicitly_sized.extend(item.declares.iter().copied());
            }
            if tokens.iter().any(|token| token.kind == Kind::Directive) {
                item.role = Role::Ambient;
            }
            items.push(item);
        }
        let has = |effect| seen & bit(effect) != 0;
        let keeps_functions =
            has(Effect::Spreads) || (has(Effect::Reference) && has(Effect::Coherent));
        for item in items
            .iter_mut()
            .filter(|item| item.is_function && item.role == Role::Optional)
        {
            let may_set_size = !implicitly_sized.is_empty()
                && item.mentions().any(|name| implicitly_sized.contains(&name));
            if keeps_functions || may_set_size {
                item.role = Role::Kept;
            }
        }
        Ok(Self {
            oversized: oversized_struct(&items),
            items,
        })
    }
}

fn bit(effect: Effect) -> u8 {
    1 << effect as u8
}

fn effects_in(tokens: &[Token], effects: &Effects) -> u8 {
    tokens
        .iter()
        .fold(0, |all, token| all | bit(effects.of(token.symbol)))
}

/// The length of the first item, and its name if it is the definition of a function.
fn first_item(tokens: &[Token]) -> Result<(usize, Option<Symbol>), Unsure> {
    if matches!(tokens[0].kind, Kind::Directive | Kind::Probe) {
        return Ok((1, None));
    }
    let mut depth = 0usize;
    let mut before_bracket = None;
    let mut function = None;
    let mut has_initialiser = false;
    for (place, token) in tokens.iter().enumerate() {
        let previous = &tokens[place.saturating_sub(1)];
        match (token.character(), depth) {
            (b';', 0) => return Ok((place + 1, None)),
            (b'}', 1) if function.is_some() => return Ok((place + 1, function)),
            (b'=', 0) => has_initialiser = true,
            (b'(', 0) => before_bracket = Some(previous).filter(|name| name.kind == Kind::Name),
            // Attributes may stand between the parameters and the body.
            (b'{', 0) if (previous.is(b')') || previous.is(b']')) && !has_initialiser => {
                function = before_bracket.map(|name| name.symbol)
            }
            _ => {}
        }
        match token.character() {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1).ok_or(Unsure)?,
            _ => {}
        }
    }
    Ok((tokens.len(), None))
}

/// The name of the struct, if the item defines one and nothing else.
fn struct_name(tokens: &[Token]) -> Option<Symbol> {
    let [keyword, name, open, members @ .., close, end] = tokens else {
        return None;
    };
    let is_struct = keyword.symbol == Symbol::STRUCT && name.kind == Kind::Name;
    let is_plain = open.is(b'{') && close.is(b'}') && end.is(b';');
    (is_struct && is_plain && !members.iter().any(|token| token.is(b'{'))).then_some(name.symbol)
}

fn sets_defaults(tokens: &[Token]) -> bool {
    let [.., last, _] = tokens else {
        return false;
    };
    let classes = [
        Symbol::IN,
        Symbol::OUT,
        Symbol::UNIFORM,
        Symbol::BUFFER,
        Symbol::SHARED,
    ];
    tokens[0].symbol == Symbol::PRECISION || classes.contains(&last.symbol)
}

fn declared_names(tokens: &[Token]) -> Vec<Symbol> {
    let code = Vec::from_iter(
        tokens
            .iter()
            .filter(|token| !matches!(token.kind, Kind::Probe | Kind::Directive)),
    );
    let mut names = Vec::new();
    let mut brackets = 0usize;
    let mut is_in_initialiser = false;
    // For each open brace, how many names came before it.
    let mut braces = Vec::new();
    for pair in code.windows(2) {
        let (token, next) = (pair[0], pair[1]);
        match token.character() {
            b'(' | b'[' => brackets += 1,
            b')' | b']' => brackets = brackets.saturating_sub(1),
            _ if brackets > 0 => {}
            b'=' => is_in_initialiser = true,
            b',' | b';' => is_in_initialiser = false,
            b'{' => braces.push(names.len()),
            // The members of a block with an instance name are no global names.
            b'}' => {
                let before = braces.pop().filter(|_| next.kind == Kind::Name);
                names.truncate(before.unwrap_or(names.len()));
            }
            _ if token.kind != Kind::Name
                || is_in_initialiser
                || token.symbol == Symbol::LAYOUT => {}
            _ if b";,[={(".contains(&next.character()) => names.push(token.symbol),
            _ => {}
        }
    }
    names
}

/// Whether a declaration has `[]`, other than before an initialiser or in the last member of a buffer.
fn has_implicit_size(tokens: &[Token]) -> bool {
    let is_buffer = tokens.iter().any(|token| token.symbol == Symbol::BUFFER);
    (1..tokens.len()).any(|place| match &tokens[place - 1..] {
        [open, close, ..] if !open.is(b'[') || !close.is(b']') => false,
        [_, _, next, ..] if next.is(b'=') || next.is(b'(') => false,
        [_, _, end, close, ..] => !(is_buffer && end.is(b';') && close.is(b'}')),
        _ => true,
    })
}

/// glslang walks every member of every member again and again, so structs that double at each level never compile.
fn oversized_struct(items: &[Item]) -> Option<Symbol> {
    let mut sizes = FxHashMap::default();
    for item in items.iter().filter(|item| !item.is_function) {
        let Some(name) = struct_name(item.tokens) else {
            continue;
        };
        let mut size = 0usize;
        for declaration in
            item.tokens[3..item.tokens.len() - 2].split_inclusive(|token| token.is(b';'))
        {
            let each = 1 + sizes.get(&declaration[0].symbol).unwrap_or(&0);
            size += each
                * declaration
                    .iter()
                    .filter(|token| token.is(b',') || token.is(b';'))
                    .count();
        }
        if size > limits::STRUCT_MEMBERS {
            return Some(name);
        }
        sizes.insert(name, size);
    }
    None
}
