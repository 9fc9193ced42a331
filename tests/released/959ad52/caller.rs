#[allow(dead_code)]
mod shaders {
    include!("out/shaders.rs");
}

use shaders::layouts::{sky, tile, tile_i32};

fn main() {
    let push = tile_i32::PushConstants { count: 4, gain: 3 };
    let camera = sky::CameraBlock::default();
    let stages = shaders::programs::find("sky").unwrap().variants.len();
    let sizes = (push.to_bytes().len(), camera.to_bytes().len());
    println!("{} {} {} {stages}", sizes.0, sizes.1, tile::STEP_ID);
}
