//! Which pixels a triangle covers, and how much each corner counts there.

/// A device places a corner to a 256th of a pixel.
const SUBPIXELS: f64 = 256.0;

pub struct Triangle {
    /// For each corner, the function of a pixel's x, y and 1 that is zero along the opposite edge. Working before
    /// the division by w does away with clipping.
    edges: [[f64; 3]; 3],
    depths: [f64; 3],
    ws: [f64; 3],
    area: f64,
    pub faces_front: bool,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub is_covered: bool,
    pub perspective: [f64; 3],
    pub linear: [f64; 3],
    /// As `gl_FragCoord` has it.
    pub coordinate: [f64; 4],
}

impl Triangle {
    /// `None` for one that has no area.
    pub fn new(positions: [[f64; 4]; 3], extent: [u32; 2]) -> Option<Self> {
        let corners = positions.map(|[x, y, _, w]| {
            let place = |along: f64, length: u32| {
                let scaled = (along + w) * f64::from(length) / 2.0;
                if w > 0.0 {
                    libm::rint(scaled / w * SUBPIXELS) / SUBPIXELS * w
                } else {
                    scaled
                }
            };
            [place(x, extent[0]), place(y, extent[1]), w]
        });
        let edges = [(1, 2), (2, 0), (0, 1)].map(|(from, to): (usize, usize)| {
            let (a, b) = (corners[from], corners[to]);
            [(1, 2), (2, 0), (0, 1)].map(|(i, j): (usize, usize)| a[i] * b[j] - a[j] * b[i])
        });
        let area: f64 = (0..3).map(|at| edges[0][at] * corners[0][at]).sum();
        area.is_normal().then(|| Self {
            edges: edges.map(|edge| edge.map(|factor| factor * area.signum())),
            depths: positions.map(|position| position[2]),
            ws: positions.map(|position| position[3]),
            area: area.abs(),
            faces_front: area < 0.0,
        })
    }

    pub fn sample(&self, pixel: [u32; 2]) -> Sample {
        let [x, y] = pixel.map(|at| f64::from(at) + 0.5);
        let shares = self.edges.map(|[a, b, c]| (a * x + b * y + c) / self.area);
        // A pixel on an edge belongs to the triangle that has it on its left or its top.
        let is_inside = |at: usize| {
            let [a, b, _] = self.edges[at];
            shares[at] > 0.0 || (shares[at] == 0.0 && (a > 0.0 || (a == 0.0 && b > 0.0)))
        };
        let inverse_w: f64 = shares.iter().sum();
        let depth: f64 = (0..3).map(|at| shares[at] * self.depths[at]).sum();
        Sample {
            is_covered: (0..3).all(is_inside) && (0.0..=1.0).contains(&(depth as f32)),
            perspective: shares.map(|share| share / inverse_w),
            linear: [0, 1, 2].map(|at| shares[at] * self.ws[at]),
            coordinate: [x, y, depth, inverse_w],
        }
    }
}
