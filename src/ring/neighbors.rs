//! Each point's neighbours on the subdivided skin, and the weights with which smoothing averages them.

use glam::DVec3;

use super::node::Link;
use super::subdivide::Subdivided;

/// A rim has a corner where the cosine between its two edges is above this, which is a bend of about 45°.
const RIM_CORNER_COSINE: f64 = -0.7;
/// Keeps the tangent of half an angle finite where a triangle's angle is nearly straight.
const MIN_BISECTOR_LENGTH: f64 = 1e-3;

/// The edges around each point.
pub(super) struct Neighbors {
    /// Where each point's spokes begin. The last entry is where they all end.
    starts: Vec<u32>,
    /// Each point's spokes are sorted, so that those along one edge are together.
    spokes: Vec<Spoke>,
}

/// One side of one triangle, seen from one of its ends.
#[derive(Clone, Copy, Default)]
struct Spoke {
    /// The other end of the side.
    to: u32,
    /// The triangle's third corner.
    tip: u32,
    /// Whether a cut made the triangle.
    is_exposed: bool,
}

impl Neighbors {
    /// The faces from `first_exposed` on are those that cuts made.
    pub fn of(skin: &Subdivided, first_exposed: usize) -> Self {
        // This is a counting sort. Each entry of `starts` begins as the end of its point's range, and moves
        // down to the start as the range is filled.
        let mut starts = vec![0; skin.rest.len() + 1];
        for &point in skin.triangles.as_flattened() {
            starts[point as usize] += 2;
        }
        for point in 1..starts.len() {
            starts[point] += starts[point - 1];
        }
        let mut spokes = vec![Spoke::default(); 6 * skin.triangles.len()];
        for (&[a, b, c], part) in skin.triangles.iter().zip(&skin.parts) {
            let is_exposed = part.face >= first_exposed;
            for [from, to, tip] in [
                [a, b, c],
                [a, c, b],
                [b, a, c],
                [b, c, a],
                [c, a, b],
                [c, b, a],
            ] {
                starts[from as usize] -= 1;
                spokes[starts[from as usize] as usize] = Spoke {
                    to,
                    tip,
                    is_exposed,
                };
            }
        }
        debug_assert_eq!(starts[0], 0);

        for &[start, end] in starts.array_windows() {
            spokes[start as usize..end as usize]
                .sort_unstable_by_key(|spoke| (spoke.to, spoke.tip));
        }
        Self { starts, spokes }
    }

    /// Each edge at a point, as one spoke for each triangle that has it.
    fn edges(&self, point: usize) -> impl Iterator<Item = &[Spoke]> {
        self.spokes[self.starts[point] as usize..self.starts[point + 1] as usize]
            .chunk_by(|a, b| a.to == b.to)
    }

    /// The points that share an edge with this one.
    pub fn all(&self, point: usize) -> impl Iterator<Item = usize> + '_ {
        self.edges(point).map(|edge| edge[0].to as usize)
    }

    /// Links to a point's neighbours, by their numbers in the skin, with weights that add up to `weight`.
    ///
    /// These are mean value weights (Floater 2003). On flat skin their mean is the point itself, so smoothing
    /// does not drag the texture. A point on the rim of a cut or a hole is linked only along the rim, which
    /// keeps the rim sharp.
    pub fn links(&self, point: usize, weight: f32, rest: &[DVec3]) -> Vec<Link> {
        if weight == 0.0 {
            return Vec::new();
        }
        let offset = |to: u32| rest[to as usize] - rest[point];
        let direction = |to: u32| offset(to).normalize();
        let link = |edge: &[Spoke], breadth: f64| Link {
            node: edge[0].to,
            weight: (breadth / offset(edge[0].to).length()) as f32,
        };
        let tan_half_angle = |spoke: &Spoke| {
            let u = direction(spoke.to);
            let v = direction(spoke.tip);
            u.distance(v) / (u + v).length().max(MIN_BISECTOR_LENGTH)
        };
        let rim_edges = || self.edges(point).filter(|edge| is_rim(edge));
        let mut links: Vec<_> = match rim_edges().count() {
            0 => self
                .edges(point)
                .map(|edge| link(edge, edge.iter().map(tan_half_angle).sum()))
                .collect(),
            2 => rim_edges().map(|edge| link(edge, 1.0)).collect(),
            // A point where several rims meet stays where it is.
            _ => Vec::new(),
        };

        // So does a corner of a rim, which smoothing would round off.
        if let [a, b] = links[..]
            && direction(a.node).dot(direction(b.node)) > RIM_CORNER_COSINE
        {
            return Vec::new();
        }

        let total: f32 = links.iter().map(|link| link.weight).sum();
        for link in &mut links {
            link.weight *= weight / total;
        }
        links.retain(|link| link.weight.is_finite());
        links
    }
}

/// An edge is a rim unless it lies between two triangles of the original skin, or two of a cut.
fn is_rim(edge: &[Spoke]) -> bool {
    !matches!(edge, [a, b] if a.is_exposed == b.is_exposed)
}
