//! Turns a case's lists, ranges, seeds and expressions into numbers.

use super::binder::Binder;
use super::case::{Source, Term, Values};
use super::error::Fault;
use super::expression::{self, Datum, Expression};
use super::names::Named;
use crate::build::source::identifiers;
use crate::dispatch::data::{Field, Number, Scalar, Shape};
use crate::dispatch::limits;
use crate::scenarios::random::Random;

/// What is known of the place that values are for.
#[derive(Default)]
pub struct Room {
    /// How many it holds, if that is settled.
    pub count: Option<usize>,
    /// How many to make when nothing else says.
    pub fallback: Option<usize>,
    /// For an image: components, width and height.
    pub texels: Option<[usize; 3]>,
    /// The types of its first values, which repeat.
    pub scalars: Vec<Scalar>,
    pub seed: u64,
}

impl Binder<'_> {
    pub(super) fn numbers(&self, values: &Values, room: &Room) -> Result<Vec<Number>, Fault> {
        let given = values
            .count
            .as_ref()
            .map(|term| self.term(term).and_then(count_of))
            .transpose()?;
        let count = |implied: Option<usize>| {
            let count = given.or(room.count).or(implied).or(room.fallback);
            count.ok_or(Fault::UnknownLength)
        };
        let numbers = match &values.source {
            Source::File(_) => return Err(Fault::NoPlaceForFile),
            Source::Each(Term::Number(number)) => vec![*number; count(None)?],
            Source::Each(Term::Expression(code)) => {
                self.each(code, count(self.longest_in(code)), room)?
            }
            Source::List(terms) => terms
                .iter()
                .map(|term| self.term(term))
                .collect::<Result<_, _>>()?,
            Source::Range { start, stop, step } => {
                range(self.term(start)?, self.term(stop)?, self.term(step)?)?
            }
            Source::Random { low, high, seed } => {
                let (low, high, mut random) = (
                    self.term(low)?,
                    self.term(high)?,
                    Random::new(&[*seed, room.seed]),
                );
                let scalars = room.scalars.iter().cycle().take(count(None)?);
                scalars
                    .map(|&scalar| draw(scalar, low, high, &mut random))
                    .collect::<Result<_, _>>()?
            }
        };
        match given {
            Some(count) if count < numbers.len() => Err(Fault::OverCount {
                found: numbers.len(),
                count,
            }),
            Some(count) => Ok(numbers.into_iter().cycle().take(count).collect()),
            None => Ok(numbers),
        }
    }

    pub(super) fn one(&self, values: &Values) -> Result<Number, Fault> {
        single(self.numbers(
            values,
            &Room {
                count: Some(1),
                scalars: vec![Scalar::Float(8)],
                ..Room::default()
            },
        )?)
    }

    fn term(&self, term: &Term) -> Result<Number, Fault> {
        match term {
            Term::Number(number) => Ok(*number),
            Term::Expression(code) => single(self.evaluate(&format!("(\n{code}\n)"))?),
        }
    }

    /// An expression gives either the value at `i`, or a list of all values.
    fn each(
        &self,
        code: &str,
        count: Result<usize, Fault>,
        room: &Room,
    ) -> Result<Vec<Number>, Fault> {
        let mut body = "def _value(i):\n".to_owned();
        if let Some([components, width, height]) = room.texels {
            let (row, plane) = (components * width, components * width * height);
            let coordinates = [
                ("c", format!("i % {components}")),
                ("x", format!("i // {components} % {width}")),
                ("y", format!("i // {row} % {height}")),
                ("z", format!("i // {plane}")),
            ];
            for (name, value) in coordinates
                .iter()
                .filter(|(name, _)| self.names.meanings(name).is_empty())
            {
                body += &format!("    {name} = {value}\n");
            }
        }
        body += &format!("    return (\n{code}\n)\n_first = _value(0)\n");
        let is_list = "_isinstance(_first, (_list, _tuple))";
        body += &match count {
            Ok(count) => format!("_first if {is_list} else [_value(_i) for _i in _range({count})]"),
            Err(cause) => format!(
                "if not {is_list}:\n    raise ValueError({:?})\n_first",
                cause.to_string()
            ),
        };
        self.evaluate(&body)
    }

    fn evaluate(&self, body: &str) -> Result<Vec<Number>, Fault> {
        let find = |name: &str, code: &str| {
            let resource = self
                .known(name)
                .map(|named| self.datum(named, code.contains(&format!("{name}."))));
            resource.or_else(|| self.constants.get(name).copied().map(Datum::Number))
        };
        Ok(self.evaluator.evaluate(Expression::new(
            &self.case.definitions,
            body,
            self.variant,
            find,
        ))?)
    }

    /// What `name` means, among the things that have values so far.
    fn known(&self, name: &str) -> Option<&Named> {
        self.names
            .meanings(name)
            .into_iter()
            .find(|named| self.bytes_of(named).is_some())
    }

    /// The length of the longest open array that `code` names.
    fn longest_in(&self, code: &str) -> Option<usize> {
        let code = expression::substitute(code, self.variant);
        let arrays = identifiers(&code)
            .filter_map(|name| self.known(name))
            .filter(|named| named.shape.open().is_some());
        arrays.map(|named| self.length(named)).max()
    }

    /// A block is a flat list, unless the code reaches into it with a dot.
    fn datum(&self, named: &Named, dotted: bool) -> Datum {
        let bytes = self.bytes_of(named).unwrap_or_default();
        match &named.shape {
            Shape::Struct(fields) if dotted => {
                let member = |field: &Field| {
                    let mut inner = named.clone();
                    (inner.offset, inner.shape) =
                        (named.offset + field.offset, field.shape.clone());
                    (field.name.clone(), self.datum(&inner, true))
                };
                Datum::Record(fields.iter().map(member).collect())
            }
            shape => {
                let places = shape
                    .places(named.offset, bytes.len())
                    .into_iter()
                    .take(self.length(named));
                let numbers: Vec<Number> = places
                    .map(|(offset, scalar)| scalar.read(&bytes[offset..]))
                    .collect();
                match numbers[..] {
                    [only] if shape.is_one_scalar() => Datum::Number(only),
                    _ => Datum::List(numbers),
                }
            }
        }
    }
}

fn single(numbers: Vec<Number>) -> Result<Number, Fault> {
    match numbers[..] {
        [only] => Ok(only),
        _ => Err(Fault::NotOneNumber(numbers.len())),
    }
}

pub fn count_of(number: Number) -> Result<usize, Fault> {
    let count = number
        .whole()
        .filter(|count| (1..=limits::CASE_VALUES as i128).contains(count));
    count
        .map(|count| count as usize)
        .ok_or(Fault::NotACount(number))
}

/// As Python's `range`, but for floats too.
fn range(start: Number, stop: Number, step: Number) -> Result<Vec<Number>, Fault> {
    let span = match (start, stop) {
        (Number::Int(start), Number::Int(stop)) => stop.saturating_sub(start) as f64,
        _ => stop.float() - start.float(),
    };
    let count = count_of(Number::Float((span / step.float()).ceil()))
        .map_err(|cause| Fault::RangeLength(cause.into()))?;
    let at = |index: usize| match (start, step) {
        (Number::Int(start), Number::Int(step)) => {
            Number::Int(start.saturating_add(step.saturating_mul(index as i128)))
        }
        _ => Number::Float(start.float() + step.float() * index as f64),
    };
    Ok((0..count).map(at).collect())
}

/// An integer type gets the whole numbers of the interval that it can hold.
fn draw(scalar: Scalar, low: Number, high: Number, random: &mut Random) -> Result<Number, Fault> {
    let empty = || Fault::EmptyInterval(scalar, low, high);
    let Some(range) = scalar.range() else {
        let span = Some(high.float() - low.float())
            .filter(|span| span.is_finite() && *span >= 0.0)
            .ok_or_else(empty)?;
        return Ok(Number::Float(low.float() + span * random.fraction()));
    };
    let low = low
        .whole()
        .unwrap_or(low.float().ceil() as i128)
        .max(*range.start());
    let high = high
        .whole()
        .unwrap_or(high.float().floor() as i128)
        .min(*range.end());
    if low <= high {
        Ok(Number::Int(random.between(low, high)))
    } else {
        Err(empty())
    }
}
