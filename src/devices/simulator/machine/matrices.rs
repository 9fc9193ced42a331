//! Runs the loads, stores and products of one subgroup's cooperative matrices.

use super::access::Spot;
use super::event::{Event, Mark, Use};
use super::registers::Marked;
use super::state::Machine;
use crate::devices::simulator::number::Operation;
use crate::devices::simulator::program::{MatrixAction, Register};

impl Machine<'_> {
    pub(super) fn matrix(
        &mut self,
        action: &MatrixAction,
        inputs: &[Register],
        outputs: &[Register],
        members: &[u16],
    ) {
        let (registers, size) = (self.registers, self.program.subgroup_size as usize);
        let first = usize::from(members[0]);
        let base = first / size * size;
        if members.len() < size {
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
                let move_one = |(element, (row, column)): (usize, (i64, i64))| {
                    let (far, near) = if is_column_major {
                        (column, row)
                    } else {
                        (row, column)
                    };
                    let spot = Spot {
                        offset: start.offset + far * pitch + near * start.primitive.size() as i64,
                        is_collective: true,
                        ..start
                    };
                    if stores {
                        self.write(first, &spot, get(&inputs[2..], element));
                        return Marked::default();
                    }
                    self.read(first, &spot)
                };
                places.enumerate().map(move_one).collect()
            }
            MatrixAction::MulAdd { sizes, add } => {
                let [m, n, k] = sizes.map(|side| side as usize);
                let mut rest = inputs;
                let [a, b, c] = [m * k, k * n, m * n].map(|count| {
                    let matrix;
                    (matrix, rest) = rest.split_at(count.div_ceil(size));
                    Vec::from_iter((0..count).map(|element| get(matrix, element)))
                });
                let element = |at: usize| {
                    let product = dot(
                        add,
                        a[at / n * k..][..k]
                            .iter()
                            .zip(b[at % n..].iter().step_by(n)),
                    );
                    self.compute_one(base + at % size, add, [product, c[at], c[at]])
                };
                (0..m * n).map(element).collect()
            }
        };
        for element in 0..outputs.len() * size {
            let result = results.get(element).copied().unwrap_or_default();
            registers.set(outputs[element / size], base + element % size, result);
        }
    }
}

/// In 64 bits, of the kind of number that `add` takes.
fn dot<'a>(add: Operation, pairs: impl Iterator<Item = (&'a Marked, &'a Marked)>) -> Marked {
    let (mut float, mut whole, mut mark) = (0.0, 0u64, Mark::NONE);
    for (a, b) in pairs {
        float += f64::from_bits(if add.gives_float() { a.0 } else { 0 }) * f64::from_bits(b.0);
        whole = whole.wrapping_add(a.0.wrapping_mul(b.0));
        mark = mark.max(a.1).max(b.1);
    }
    (
        if add.gives_float() {
            float.to_bits()
        } else {
            whole
        },
        mark,
    )
}
