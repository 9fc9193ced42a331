//! Chooses a variant by its axes, and prints what the registry knows of it.

mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders/shaders.rs"));
}

use shaders::{DType, Storage, Variant};

// This does not compile if that combination is not built.
const SCALE: Variant = shaders::scale(DType::Half, Storage::Buffer).unwrap();

fn main() {
    let shader = SCALE.shader();
    println!(
        "{} of {} variants: {} words",
        shader.name,
        shaders::ALL.len(),
        SCALE.code().len()
    );
    println!("features: {}", shader.features.join(", "));
    println!("digest: {}", shaders::DIGEST);
}
