//! Draws a list of triangles through a vertex and a fragment shader, with no culling of faces, depth test or blending.

use rspirv::spirv::BuiltIn;

use super::shader::{Shader, Surroundings};
use super::triangle::{Sample, Triangle};
use crate::devices::simulator::machine::{Event, Memory, Spent, read_texel, write_texel};
use crate::devices::simulator::number::{Primitive, mask};
use crate::devices::simulator::program::{Interpolation, Port, Wire};
use crate::dispatch::job::{Job, Kind};

/// What the vertex shader handed on.
struct Vertices {
    /// Each output with its value at every vertex.
    outputs: Vec<(Port, Vec<u64>)>,
}

impl Vertices {
    fn at(&self, wire: Wire, component: u32, vertex: usize) -> u64 {
        let found = (self.outputs.iter())
            .find(|(port, _)| (port.wire, port.component) == (wire, component));
        found.map_or(0, |(_, values)| values[vertex])
    }

    /// Each of a triangle's distances of this sort, at its three corners.
    fn distances(&self, sort: BuiltIn, first: usize) -> impl Iterator<Item = [f64; 3]> {
        let outputs = self
            .outputs
            .iter()
            .filter(move |(port, _)| port.wire == Wire::BuiltIn(sort));
        outputs
            .map(move |(_, values)| [0, 1, 2].map(|corner| f64::from_bits(values[first + corner])))
    }
}

/// Runs one batch of a stage, which is the vertex stage if the flag says so.
pub type Stage<'a> = dyn FnMut(
        bool,
        &mut dyn FnMut(&mut Shader, &mut Surroundings) -> Result<(), Spent>,
    ) -> Result<(), Spent>
    + 'a;

pub fn draw(job: &Job, count: u32, extent: [u32; 2], stage: &mut Stage) -> Result<(), Spent> {
    let mut vertices = Vertices {
        outputs: Vec::new(),
    };
    stage(true, &mut |shader, surroundings| {
        shade_vertices(job, count as usize, shader, surroundings, &mut vertices)
    })?;
    stage(false, &mut |shader, surroundings| {
        for first in (0..count as usize / 3).map(|triangle| 3 * triangle) {
            let position = |vertex| {
                [0, 1, 2, 3].map(|at| {
                    f64::from_bits(vertices.at(Wire::BuiltIn(BuiltIn::Position), at, vertex))
                })
            };
            let is_culled = vertices
                .distances(BuiltIn::CullDistance, first)
                .any(|corners| corners.iter().all(|&distance| distance < 0.0));
            if let Some(triangle) =
                Triangle::new([first, first + 1, first + 2].map(position), extent)
                    .filter(|_| !is_culled)
            {
                let fill = Fill {
                    job,
                    vertices: &vertices,
                    first,
                    triangle,
                    extent,
                };
                fill.run(shader, surroundings)?;
            }
        }
        Ok(())
    })
}

fn attribute(job: &Job, memory: &mut Memory, port: &Port, vertex: usize) -> u64 {
    for (index, resource) in job.resources.iter().enumerate() {
        if let (
            Kind::Attribute {
                location,
                locations,
                format,
            },
            Wire::Location(wanted),
        ) = (&resource.kind, port.wire)
            && let Some(within) = wanted
                .checked_sub(*location)
                .filter(|within| within < locations)
        {
            let offset = (vertex * *locations as usize + within as usize) * format.size();
            let bytes = memory
                .resource(index)
                .bytes
                .get(offset..offset + format.size());
            return bytes.map_or(0, |bytes| {
                read_texel(*format, bytes, port.primitive)[port.component as usize % 4]
            });
        }
    }
    if port.wire == Wire::BuiltIn(BuiltIn::VertexIndex) {
        vertex as u64
    } else {
        0
    }
}

fn shade_vertices(
    job: &Job,
    count: usize,
    shader: &mut Shader,
    surroundings: &mut Surroundings,
    vertices: &mut Vertices,
) -> Result<(), Spent> {
    let outputs = shader.program.ports.iter().filter(|port| port.is_output);
    vertices.outputs = outputs.map(|&port| (port, Vec::new())).collect();
    for first in (0..count).step_by(shader.width) {
        let mut helpers = vec![false; shader.width.min(count - first)];
        let inputs: Vec<(u32, Vec<u64>)> = (shader.program.ports.iter())
            .map(|port| {
                let value = |lane| attribute(job, surroundings.memory, port, first + lane);
                (port.register, (0..helpers.len()).map(value).collect())
            })
            .collect();
        let input = |port: &Port, lane: usize| {
            inputs
                .iter()
                .find(|input| input.0 == port.register)
                .map_or(0, |input| input.1[lane])
        };
        let start = Event::Start {
            group: [first as u32, 0, 0],
            follows_others: false,
        };
        let (_, registers) = shader.run(surroundings, start, &mut helpers, input)?;
        for (port, values) in &mut vertices.outputs {
            values.extend((0..helpers.len()).map(|lane| registers.value(port.register, lane)));
        }
    }
    Ok(())
}

/// The fragments of one triangle.
struct Fill<'a> {
    job: &'a Job,
    vertices: &'a Vertices,
    /// Its first vertex.
    first: usize,
    triangle: Triangle,
    extent: [u32; 2],
}

impl Fill<'_> {
    fn run(&self, shader: &mut Shader, surroundings: &mut Surroundings) -> Result<(), Spent> {
        let [width, height] = self.extent;
        let corners = (0..height)
            .step_by(2)
            .flat_map(|y| (0..width).step_by(2).map(move |x| [x, y]));
        let mut batch = Vec::new();
        for [x, y] in corners {
            let square = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|[x, y]| {
                let sample = self.triangle.sample([x, y]);
                let is_behind = |corners: [f64; 3]| {
                    (0..3)
                        .map(|at| sample.perspective[at] * corners[at])
                        .sum::<f64>()
                        < 0.0
                };
                let is_clipped = self
                    .vertices
                    .distances(BuiltIn::ClipDistance, self.first)
                    .any(is_behind);
                Sample {
                    is_covered: sample.is_covered && x < width && y < height && !is_clipped,
                    ..sample
                }
            });
            surroundings.meter.cost += 64;
            if square.iter().any(|sample| sample.is_covered) {
                batch.extend(square);
            }
            if batch.len() == shader.width {
                self.shade(shader, surroundings, &std::mem::take(&mut batch))?;
            }
        }
        match () {
            () if surroundings.meter.cost > surroundings.meter.most_for_run => Err(Spent::Run),
            () if batch.is_empty() => Ok(()),
            () => self.shade(shader, surroundings, &batch),
        }
    }

    fn input(&self, port: &Port, sample: &Sample) -> u64 {
        let corner = |at: usize| self.vertices.at(port.wire, port.component, self.first + at);
        let float = match (port.wire, port.primitive, port.interpolation) {
            (Wire::Location(_), Primitive::Integer(bits), _) => return corner(0) & mask(bits),
            (Wire::Location(_), _, Interpolation::Flat) => return corner(0),
            (Wire::Location(_), _, how) => {
                let shares = if how == Interpolation::Linear {
                    sample.linear
                } else {
                    sample.perspective
                };
                (0..3)
                    .map(|at| shares[at] * f64::from_bits(corner(at)))
                    .sum()
            }
            (Wire::BuiltIn(BuiltIn::FragCoord), ..) => {
                sample.coordinate[port.component as usize % 4]
            }
            (Wire::BuiltIn(BuiltIn::SamplePosition | BuiltIn::PointCoord), ..) => 0.5,
            (Wire::BuiltIn(BuiltIn::FrontFacing), ..) => return self.triangle.faces_front.into(),
            (Wire::BuiltIn(BuiltIn::HelperInvocation), ..) => return (!sample.is_covered).into(),
            (Wire::BuiltIn(BuiltIn::SampleMask), ..) => return sample.is_covered.into(),
            (Wire::BuiltIn(BuiltIn::PrimitiveId), ..) => return self.first as u64 / 3,
            _ => return 0,
        };
        match port.primitive {
            Primitive::Float(format) if !float.is_nan() => format.round(float).to_bits(),
            Primitive::Float(_) => f64::NAN.to_bits(),
            Primitive::Integer(_) => 0,
        }
    }

    fn shade(
        &self,
        shader: &mut Shader,
        surroundings: &mut Surroundings,
        samples: &[Sample],
    ) -> Result<(), Spent> {
        let mut helpers = Vec::from_iter(samples.iter().map(|sample| !sample.is_covered));
        let start = Event::Start {
            group: [
                samples[0].coordinate[0] as u32,
                samples[0].coordinate[1] as u32,
                0,
            ],
            follows_others: false,
        };
        let input = |port: &Port, lane: usize| self.input(port, &samples[lane]);
        let (program, registers) = shader.run(surroundings, start, &mut helpers, input)?;
        let built_in = |wanted| {
            program
                .ports
                .iter()
                .find(|port| port.is_output && port.wire == Wire::BuiltIn(wanted))
        };
        if let Some(mask) = built_in(BuiltIn::SampleMask) {
            for (lane, is_dropped) in helpers.iter_mut().enumerate() {
                *is_dropped |= registers.value(mask.register, lane) & 1 == 0;
            }
        }
        for (index, resource) in self.job.resources.iter().enumerate() {
            if let Kind::Depth(picture) = resource.kind {
                let own = built_in(BuiltIn::FragDepth).filter(|_| !program.has_early_depth);
                let is_written = |lane: usize| {
                    if program.has_early_depth {
                        samples[lane].is_covered
                    } else {
                        !helpers[lane]
                    }
                };
                for (lane, sample) in samples
                    .iter()
                    .enumerate()
                    .filter(|&(lane, _)| is_written(lane))
                {
                    let [x, y, depth, _] = sample.coordinate;
                    let depth = own.map_or(depth, |port| {
                        f64::from_bits(registers.value(port.register, lane))
                    });
                    let offset = (y as usize * picture.extent[0] as usize + x as usize) * 4;
                    surroundings.memory.resource(index).write(
                        offset,
                        4,
                        (depth.clamp(0.0, 1.0) as f32).to_bits().into(),
                    );
                }
            }
            let Kind::Attachment {
                location, picture, ..
            } = resource.kind
            else {
                continue;
            };
            let is_wanted = |port: &&Port| port.is_output && port.wire == Wire::Location(location);
            let ports = Vec::from_iter(program.ports.iter().filter(is_wanted));
            let store = surroundings.memory.resource(index);
            for (lane, sample) in samples
                .iter()
                .enumerate()
                .filter(|&(lane, _)| !helpers[lane])
            {
                let [x, y, ..] = sample.coordinate.map(|at| at as usize);
                let offset = (y * picture.extent[0] as usize + x) * picture.format.size();
                let texel = Vec::from_iter(
                    ports
                        .iter()
                        .map(|port| registers.value(port.register, lane)),
                );
                if let (Some(port), Some(bytes)) = (
                    ports.first(),
                    store.bytes.get_mut(offset..offset + picture.format.size()),
                ) {
                    write_texel(picture.format, bytes, port.primitive, &texel);
                    store.has_changed = true;
                }
            }
        }
        Ok(())
    }
}
