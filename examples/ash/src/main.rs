//! Fills the structures that were generated from a shader, runs the shader, and checks the numbers.

mod gpu;
mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders/shaders.rs"));
}

use shaders::Variant;
use shaders::layouts::advance::{PARTICLES_BINDING, ParticlesElement, PushConstants};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let particle = |x| ParticlesElement {
        position: [x, 0.0, 5.0],
        velocity: [2.0, 0.0, 4.0],
        steps: 7,
        ..Default::default()
    };
    let mut step = PushConstants {
        count: 2,
        seconds: 0.5,
        ..Default::default()
    };
    // A quarter turn about z. Each column of a mat3 has a fourth number, which is padding.
    step.turn.columns = [
        [0.0, 1.0, 0.0, 0.0],
        [-1.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
    ];

    let mut buffer = [particle(10.0), particle(20.0)].map(|particle| particle.to_bytes());
    gpu::run_one_group(
        Variant::advance.code(),
        &step.to_bytes(),
        PARTICLES_BINDING,
        buffer.as_flattened_mut(),
    )?;

    for (bytes, x) in buffer.iter().zip([10.0, 20.0]) {
        let moved = ParticlesElement::from_bytes(bytes);
        println!("at {:?} after {} steps", moved.position, moved.steps);
        assert_eq!(
            (moved.position, moved.velocity, moved.steps),
            ([x, 1.0, 7.0], [0.0, 2.0, 4.0], 8)
        );
    }
    Ok(())
}
