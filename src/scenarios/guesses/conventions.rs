//! What the names of uniforms usually mean. With these, sizes and strides describe one and the same tensor.

use super::uniforms::Uniform;

/// The sides of that tensor, with the innermost first.
#[derive(Clone, Copy)]
pub struct Extent(pub &'static [i128]);

impl Extent {
    fn side(self, axis: usize) -> i128 {
        self.0.get(axis).copied().unwrap_or(1)
    }

    fn elements(self) -> i128 {
        self.0.iter().product()
    }

    fn stride(self, axis: usize) -> i128 {
        self.0.iter().take(axis).product()
    }
}

fn digit(c: char) -> usize {
    c.to_digit(10).unwrap_or(0) as usize
}

/// The value of an integer whose name says what it is.
pub fn integer(uniform: &Uniform, extent: Extent) -> Option<i128> {
    let (name, at) = (uniform.name().to_lowercase(), uniform.component);
    let words = Vec::from_iter(name.split('_'));
    let has = |wanted: &[&str]| {
        words
            .iter()
            .any(|word| wanted.contains(&word.trim_end_matches(char::is_numeric)))
    };
    let is_by_axis = matches!(words[..], [_, "x" | "y" | "z" | "w" | "h"]);
    // As in `nb01`, the last digit names the axis.
    let axis = name
        .chars()
        .next_back()
        .filter(char::is_ascii_digit)
        .map(digit);
    let stem = name.trim_end_matches(char::is_numeric);
    Some(match (stem, axis) {
        ("ndim_numel", _) => [extent.0.len() as i128, extent.elements()][at.min(1)],
        ("dim_order" | "permute_dims", _) => at as i128,
        ("axis_map", _) => at.min(2) as i128,
        ("nb", None) => extent.stride(at % 4),
        ("ne" | "nel" | "numel" | "pelements", None) => extent.elements(),
        ("ne" | "nei" | "nek" | "nem" | "neq" | "nev", Some(axis)) => extent.side(axis),
        ("nb" | "nbd" | "nbi" | "nbm" | "dst_nb", Some(axis)) => extent.stride(axis),
        ("s" | "d" | "broadcast" | "rq" | "sq" | "sv" | "sb", Some(_))
            if name.len() == stem.len() + 1 =>
        {
            1
        }
        ("p" | "lp" | "rp", Some(_)) => 0,
        ("stride" | "kernel_stride" | "step" | "groups", None) => 1,
        ("kernel_size" | "overlay_region" | "kw" | "kh" | "kd", None) | ("k", Some(_)) => {
            extent.side(0).min(3)
        }
        _ if has(&["pad", "padded"]) && has(&["ncols", "nrows", "n", "count"]) => {
            (extent.side(0) as u128).next_power_of_two() as i128
        }
        _ if has(&["numel"]) => extent.elements(),
        _ if has(&["sizes", "limits", "extents", "dims", "shape"]) => extent.side(at),
        _ if has(&["strides"]) => extent.stride(at),
        _ if has(&[
            "offset", "offsets", "off", "padding", "pad", "zp", "start", "base", "pos",
        ]) =>
        {
            0
        }
        _ if has(&["dilation", "ratio"]) || (words[0] == "stride" && is_by_axis) => 1,
        _ if has(&["batch"]) && has(&["stride"]) => extent.stride(2),
        _ if has(&["dim", "axis"]) => 0,
        _ if has(&["quant"]) && has(&["min"]) => -128,
        _ if has(&["quant"]) && has(&["max"]) => 127,
        _ if has(&["log"]) => (extent.side(0) as u128).next_power_of_two().ilog2().into(),
        _ => return None,
    })
}

/// A division can be passed as a multiplier and a shift, in uniforms that end in `mp` and `L`. `value_of` gives
/// the value of the uniform with some name.
pub fn fast_division(
    name: &str,
    extent: Extent,
    value_of: &dyn Fn(&str) -> Option<i128>,
) -> Option<i128> {
    let shift = |divisor: i128| i128::from((divisor.max(1) as u128).next_power_of_two().ilog2());
    if name.starts_with("ne") && name.ends_with("_Ls") {
        return Some(
            (0..3)
                .map(|byte| shift(extent.stride(3 - byte)) << (8 * byte))
                .sum(),
        );
    }
    let divisor = |stem: &str| match stem.split_once('_') {
        Some((_, axes)) if stem.starts_with("ne") && axes.chars().all(|c| c.is_ascii_digit()) => {
            Some(axes.chars().map(|axis| extent.side(digit(axis))).product())
        }
        _ => product_named(stem, value_of),
    };
    if let Some(stem) = name.strip_suffix("mp") {
        let divisor: i128 = divisor(stem)?.max(1);
        return Some((((1 << shift(divisor)) - divisor) << 32) / divisor + 1);
    }
    let stem = name
        .strip_suffix('L')
        .filter(|stem| value_of(&format!("{stem}mp")).is_some())?;
    divisor(stem).map(shift)
}

/// Of the uniforms whose names make up `name`, as in `OWOH` or `KH_KW`.
pub fn product_named(name: &str, value_of: &dyn Fn(&str) -> Option<i128>) -> Option<i128> {
    let name = name.trim_start_matches('_');
    let ends = (1..=name.len())
        .rev()
        .filter(|&end| name.is_char_boundary(end));
    let (end, first) = ends
        .into_iter()
        .find_map(|end| Some((end, value_of(&name[..end])?)))?;
    let rest = if end == name.len() {
        1
    } else {
        product_named(&name[end..], value_of)?
    };
    Some(first.saturating_mul(rest).min(u32::MAX.into()))
}

pub fn float(uniform: &Uniform) -> Option<f64> {
    let name = uniform.name().to_lowercase();
    let has = |wanted: &[&str]| name.split('_').any(|word| wanted.contains(&word));
    Some(match () {
        () if has(&["eps", "epsilon"]) => 1e-3,
        () if has(&["min", "minimum"]) => -1000.0,
        () if has(&["max", "maximum"]) && !has(&["bias"]) => 1000.0,
        () => return None,
    })
}
