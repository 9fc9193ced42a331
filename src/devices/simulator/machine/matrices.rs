//! Runs the loads, stores and products of the cooperative matrices that one subgroup or workgroup holds.

use super::access::Spot;
use super::event::{Event, Mark, Use, Visitor};
use super::registers::Marked;
use super::state::Machine;
use crate::devices::simulator::number::Operation;
use crate::devices::simulator::program::{MatrixAction, Register};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn matrix(
        &mut self,
        action: &MatrixAction,
        size: usize,
        inputs: &[Register],
        outputs: &[Register],
        members: &[u16],
    ) {
        let registers = self.registers;
        let first = usize::from(members[0]);
        let base = first / size * size;
        if members.len() < size && !matches!(action, MatrixAction::Gather) {
            let absent = (0..)
                .find(|lane| !members.contains(&((base + lane) as u16)))
                .unwrap_or(0);
            let mark = self.tell(first, Event::AbsentLane(absent as u64));
            for (&output, &lane) in outputs
                .iter()
                .flat_map(|output| members.iter().map(move |lane| (output, lane)))
            {
                registers.set(output, lane.into(), (0, mark));
            }
            return self.used(
                first,
                if outputs.is_empty() { mark } else { Mark::NONE },
                Use::Output,
            );
        }
        let get = |matrix: &[Register], element: usize| {
            registers.get(matrix[element / size], base + element % size)
        };
        let results: Vec<Marked> = match *action {
            MatrixAction::Gather => {
                for lane in members.iter().map(|&lane| usize::from(lane)) {
                    let element =
                        registers.value(inputs[0], lane) as usize % ((inputs.len() - 1) * size);
                    registers.set(outputs[0], lane, get(&inputs[1..], element));
                }
                return;
            }
            MatrixAction::Move {
                ref access,
                stores,
                rows,
                columns,
                is_column_major,
                unit,
            } => {
                let (address, stride) = (
                    registers.get(inputs[0], first),
                    registers.value(inputs[1], first) as u32,
                );
                let start = Spot::new(access, address, access.fields[0]);
                let places = (0..i64::from(rows))
                    .flat_map(|row| (0..i64::from(columns)).map(move |column| (row, column)));
                let pitch = (i64::from(stride)).saturating_mul(unit.into()).min(1 << 40);
                // Vulkan wants each row or column aligned to its own size, or to 16 bytes if that is less.
                let length = if is_column_major { rows } else { columns };
                let alignment = (i64::from(length) * start.primitive.size() as i64).clamp(1, 16);
                if start.offset % alignment != 0 || pitch % alignment != 0 {
                    self.tell(first, Event::MisalignedMatrix);
                }
                let size_of_one = start.primitive.size() as i64;
                let offsets = places.map(|(row, column)| match is_column_major {
                    true => start.offset + column * pitch + row * size_of_one,
                    false => start.offset + row * pitch + column * size_of_one,
                });
                let spot = |offset| Spot {
                    offset,
                    is_collective: true,
                    ..start
                };
                let reader = |offset| Visitor {
                    lane: first,
                    distance: offset as usize,
                };
                if stores {
                    for (element, offset) in offsets.enumerate() {
                        self.write(first, &spot(offset), get(&inputs[2..], element));
                    }
                    Vec::new()
                } else if address.1 == Mark::NONE
                    && self.reach_all(&spot(0), offsets.clone().map(reader))
                {
                    let mut all = vec![Marked::default(); (rows * columns) as usize];
                    self.read_values(&spot(0), |element, _, value| all[element].0 = value);
                    self.read_marks(&spot(0), |element, _, mark| all[element].1 = mark);
                    all
                } else {
                    offsets
                        .map(|offset| self.read(first, &spot(offset)))
                        .collect()
                }
            }
            MatrixAction::MulAdd { sizes, add } => {
                let [m, n, k] = sizes.map(|side| side as usize);
                let mut rest = inputs;
                let [a, b, c] = [m * k, k * n, m * n].map(|count| {
                    let matrix;
                    (matrix, rest) = rest.split_at(count.div_ceil(size));
                    let lanes = matrix.iter().flat_map(|&register| {
                        (base..base + size).map(move |lane| registers.get(register, lane))
                    });
                    Vec::from_iter(lanes.take(count))
                });
                let products = products(add, &a, &b, n, k);
                let element = |at: usize| match add.apply([products[at].0, c[at].0, 0]) {
                    (sum, false) if products[at].1.max(c[at].1) == Mark::NONE => (sum, Mark::NONE),
                    _ => self.compute_one(base + at % size, add, [products[at], c[at], c[at]]),
                };
                (0..m * n).map(element).collect()
            }
        };
        let mut results = results.into_iter();
        for &output in outputs {
            for lane in base..base + size {
                registers.set(output, lane, results.next().unwrap_or_default());
            }
        }
    }
}

/// The product of `a`, with `k` columns, and `b`, with `n`. It has 64 bits of the kind of number that `add` takes.
fn products(add: Operation, a: &[Marked], b: &[Marked], n: usize, k: usize) -> Vec<Marked> {
    let of_column = |column: usize| {
        b[column..]
            .iter()
            .step_by(n)
            .map(|element| element.1)
            .max()
            .unwrap_or_default()
    };
    let column_marks = Vec::from_iter((0..n).map(of_column));
    let b = Vec::from_iter(b.iter().map(|element| element.0));
    let mut all = Vec::with_capacity(a.len() / k * n);
    let mut sums = vec![0u64; n];
    for row in a.chunks(k) {
        sums.fill(0);
        for (&(factor, _), others) in row.iter().zip(b.chunks(n)) {
            let pairs = sums.iter_mut().zip(others);
            if add.gives_float() {
                for (sum, &other) in pairs {
                    *sum = (f64::from_bits(*sum) + f64::from_bits(factor) * f64::from_bits(other))
                        .to_bits();
                }
            } else {
                for (sum, &other) in pairs {
                    *sum = sum.wrapping_add(factor.wrapping_mul(other));
                }
            }
        }
        let mark = row
            .iter()
            .map(|element| element.1)
            .max()
            .unwrap_or_default();
        all.extend(
            sums.iter()
                .zip(&column_marks)
                .map(|(&sum, &other)| (sum, mark.max(other))),
        );
    }
    all
}
