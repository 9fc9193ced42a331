//! An image that a failure concerns, as a picture for people.

use serde::{Serialize, Serializer};

use crate::dispatch::job::Resource;
use crate::scenarios::plan::Part;

/// A larger image is sampled down to this many texels a side.
const SIDE: usize = 128;
/// The colour of a texel that differs. All others are drawn in dark greys.
const MARK: [u8; 3] = [255, 0, 255];

#[derive(Clone, Serialize)]
pub struct Thumbnail {
    title: String,
    width: usize,
    height: usize,
    #[serde(serialize_with = "in_hex")]
    pixels: Vec<[u8; 3]>,
}

fn in_hex<S: Serializer>(pixels: &[[u8; 3]], serializer: S) -> Result<S::Ok, S::Error> {
    let bytes = pixels.as_flattened().iter();
    serializer.serialize_str(&String::from_iter(bytes.map(|byte| format!("{byte:02x}"))))
}

impl Thumbnail {
    /// Two states of `resource`, each with what to call it, and a third picture that marks the texels of the values
    /// `wrong`. There are none unless it is an image. They show the layer of the first wrong value, on one scale that
    /// spans both states. An image of one component is grey, and alpha is left out.
    pub fn of_mismatch(
        resource: &Resource,
        part: &Part,
        states: [(&str, &[u8]); 2],
        wrong: &[usize],
    ) -> Vec<Self> {
        let (Some(picture), Some((.., texel))) = (resource.picture(), part.shape.open()) else {
            return Vec::new();
        };
        let components = texel.count(0);
        let [width, height, layers] = picture.extent.map(|side| side as usize);
        let in_layer = width * height * components;
        let layer = wrong.first().map_or(0, |first| first / in_layer);
        let values = states.map(|(_, bytes)| {
            let mut values = Vec::new();
            part.shape.each(0, bytes.len(), &mut |offset, scalar| {
                values.push(scalar.read(&bytes[offset..]).float())
            });
            values[layer * in_layer..][..in_layer].to_vec()
        });
        let finite = values.iter().flatten().filter(|value| value.is_finite());
        let (low, high) = finite.fold((0f64, 1f64), |(low, high), &value| {
            (low.min(value), high.max(value))
        });

        let (across, down) = (width.min(SIDE), height.min(SIDE));
        let [got, right] = values.map(|values| {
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
            Vec::from_iter((0..across * down).map(pixel))
        });
        // Every wrong texel marks its pixel, even one that sampling has passed over.
        let mut marked = Vec::from_iter(right.iter().map(|[r, g, b]| [r / 12 + g / 6 + b / 12; 3]));
        for number in wrong.iter().filter(|&number| number / in_layer == layer) {
            let texel = number % in_layer / components;
            marked[texel / width * down / height * across + texel % width * across / width] = MARK;
        }

        let place = if layers > 1 {
            format!(" at z={layer}")
        } else {
            String::new()
        };
        let pictures = [
            (states[0].0, got),
            (states[1].0, right),
            ("the texels that differ", marked),
        ];
        let titled = |(state, pixels)| Self {
            title: format!("{}{place}: {state}", resource.name),
            width: across,
            height: down,
            pixels,
        };
        pictures.map(titled).into()
    }
}
