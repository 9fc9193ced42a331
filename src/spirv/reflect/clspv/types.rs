//! OpenCL C's own types, as they lie in memory.

use crate::manifest::{ElementType, Layout};

pub fn open_array(element: Layout) -> Layout {
    Layout {
        lengths: vec![0],
        stride: stride(&element),
        ..element
    }
}

/// A vector of three takes the room of four. This is its alignment too.
pub fn stride(layout: &Layout) -> u32 {
    layout.element.size() * layout.components.next_power_of_two()
}

/// The layout of one of OpenCL C's scalar and vector types.
pub fn source_type(name: &str) -> Option<Layout> {
    use ElementType::*;
    let scalar = name.trim().trim_end_matches(|c: char| c.is_ascii_digit());
    let components = match &name.trim()[scalar.len()..] {
        "" => 1,
        digits => digits
            .parse()
            .ok()
            .filter(|count| [2, 3, 4, 8, 16].contains(count))?,
    };
    let element = match scalar {
        "char" => Int8,
        "uchar" => Uint8,
        "short" => Int16,
        "ushort" => Uint16,
        "int" => Int32,
        "uint" => Uint32,
        "long" => Int64,
        "ulong" => Uint64,
        "half" => Float16,
        "float" => Float32,
        "double" => Float64,
        _ => return None,
    };
    Some(Layout {
        components,
        ..Layout::scalar(element)
    })
}
