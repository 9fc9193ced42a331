//! An image that a failure concerns, as a picture for people.

use serde::Serialize;

use crate::dispatch::job::Resource;
use crate::scenarios::plan::Part;

/// A larger image is sampled down to this many texels a side.
const SIDE: usize = 128;

#[derive(Serialize)]
pub struct Thumbnail {
    title: String,
    width: usize,
    height: usize,
    rgb: Vec<u8>,
}

impl Thumbnail {
    /// Two states of `resource`, each with what to call it; none unless it is an image. They show the first layer in which the
    /// two differ, on one scale that spans their values. An image of one component is grey, and alpha is left out.
    pub fn pair(resource: &Resource, part: &Part, states: [(&str, &[u8]); 2]) -> Vec<Self> {
        let (Some(picture), Some((.., texel))) = (resource.picture(), part.shape.open()) else {
            return Vec::new();
        };
        let (components, [width, height, layers]) =
            (texel.count(0), picture.extent.map(|side| side as usize));
        let values = states.map(|(_, bytes)| {
            let mut values = Vec::new();
            part.shape.each(0, bytes.len(), &mut |offset, scalar| {
                values.push(scalar.read(&bytes[offset..]).float())
            });
            values
        });
        let in_layer = width * height * components;
        let first = values[0]
            .iter()
            .zip(&values[1])
            .position(|(a, b)| a.to_bits() != b.to_bits());
        let layer = first.unwrap_or(0) / in_layer.max(1);
        let values = values
            .each_ref()
            .map(|all| &all[layer * in_layer..][..in_layer]);
        let finite = values
            .into_iter()
            .flatten()
            .filter(|value| value.is_finite());
        let (low, high) = finite.fold((0f64, 1f64), |(low, high), &value| {
            (low.min(value), high.max(value))
        });

        let (across, down) = (width.min(SIDE), height.min(SIDE));
        let draw = |((state, _), values): ((&str, _), &[f64])| {
            let pixel = |at: usize| {
                let texel = (at / across * height / down) * width + at % across * width / across;
                let texel = &values[texel * components..][..components];
                [0, 1, 2].map(|channel| {
                    let value = texel
                        .get(if components == 1 { 0 } else { channel })
                        .unwrap_or(&low);
                    (255.0 * (value - low) / (high - low)) as u8
                })
            };
            let place = if layers > 1 {
                format!(" at z={layer}")
            } else {
                String::new()
            };
            Self {
                title: format!("{}{place}: {state}", resource.name),
                width: across,
                height: down,
                rgb: (0..across * down).flat_map(pixel).collect(),
            }
        };
        states.into_iter().zip(values).map(draw).collect()
    }
}
