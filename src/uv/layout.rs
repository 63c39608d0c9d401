//! Laying triangles out in the unit square.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec2};

use super::{box_projection, buried, triangle_atlas};
use crate::error::{Error, Result, ensure};
use crate::mesh::geometry::area_vector;
use crate::surface::Adjacency;

/// Added to the padding. It is more than rounding the UVs to single precision can take off a gap.
const ROUNDING: f64 = 2e-7;
/// A triangle that is lower than this share of its longest edge has no reliable normal, and gets no space.
const MIN_HEIGHT_SHARE: f64 = 1e-9;

/// A way to lay triangles out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mapping {
    /// Charts of triangles that face alike, each seen along an axis. It has few seams.
    #[default]
    BoxProjection,
    /// Every triangle on its own, with no stretch.
    TriangleAtlas,
    /// The wedge UVs that the mesh already has, as from an editor. Only a [bake](crate::bake::bake)
    /// takes this, since bare triangles have none.
    Keep,
}

/// How to lay triangles out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayoutOptions {
    /// Which layout.
    pub mapping: Mapping,
    /// The side of the texture, in texels, from 256 to 4096.
    pub resolution: u32,
    /// In UV units, between islands and around them all. `None` is 4 texels, or 2 in the triangle atlas.
    pub padding: Option<f64>,
    /// In texels, the least side of a cell of the triangle atlas.
    pub min_cell: f64,
    /// In degrees, how far a triangle may face from its chart's average in a box projection.
    pub chart_angle: f64,
    /// Whether to trust that every triangle can be seen. If not, those that rays find buried get no space.
    pub assume_hull: bool,
}

impl Default for LayoutOptions {
    /// A box projection at 60 degrees, for 1024 texels.
    fn default() -> Self {
        Self {
            mapping: Mapping::default(),
            resolution: 1024,
            padding: None,
            min_cell: 4.0,
            chart_angle: 60.0,
            assume_hull: true,
        }
    }
}

impl LayoutOptions {
    pub(crate) const RESOLUTIONS: RangeInclusive<u32> = 256..=4096;

    /// Fails if any option is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        let Self {
            resolution,
            min_cell,
            chart_angle,
            ..
        } = *self;
        let (least, most) = Self::RESOLUTIONS.into_inner();
        ensure!(
            Self::RESOLUTIONS.contains(&resolution),
            "the resolution must be from {least} to {most}, not {resolution}"
        );
        let padding = self.padding();
        ensure!(
            (0.0..=0.25).contains(&padding),
            "the padding is in UV units, and must be from 0 to 0.25, not {padding}"
        );
        ensure!(
            (0.0..=4096.0).contains(&min_cell),
            "the minimum cell must be from 0 to 4096 texels, not {min_cell}"
        );
        ensure!(
            (0.0..=180.0).contains(&chart_angle),
            "the chart angle must be from 0 to 180 degrees, not {chart_angle}"
        );
        Ok(())
    }

    /// The padding in UV units, whether it was given or is the default.
    pub(crate) fn padding(&self) -> f64 {
        let texels = if self.mapping == Mapping::BoxProjection {
            4.0
        } else {
            2.0
        };
        self.padding.unwrap_or(texels / f64::from(self.resolution))
    }
}

/// Where each triangle lies in the unit square.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// Anticlockwise, as the triangle is. All three are (0, 0) if it is buried or has no area.
    /// Those that were kept may be mirrored, overlap, or lie outside the square.
    pub uvs: Vec<[Vec2; 3]>,
    /// How many charts or cells there are.
    pub islands: usize,
    /// How many triangles were found buried.
    pub buried: usize,
    /// What did not fit, and was shrunk.
    pub warnings: Vec<String>,
}

impl Layout {
    /// The share of the square that triangles cover.
    pub fn coverage(&self) -> f64 {
        let area: f64 = self.uvs.iter().map(|&uvs| uv_area(uvs)).sum();
        area.min(1.0)
    }
}

/// A triangle's area in UV space, whether or not it is mirrored.
pub(super) fn uv_area([a, b, c]: [Vec2; 3]) -> f64 {
    f64::from((b - a).perp_dot(c - a).abs()) / 2.0
}

/// Gives each corner of each triangle a UV. Corners at one position count as joined.
///
/// The same triangles and options always give the same bytes. Fails if an option is out of range.
///
/// ```
/// use tetskin::{Surface, mesh::BoxBuilder, uv};
///
/// let cube = Surface::of_boundary(&BoxBuilder::new([1.0; 3]).build()?);
/// let layout = uv::layout(cube.triangles(), &uv::LayoutOptions::default())?;
/// assert_eq!(layout.islands, 6);
/// assert_eq!(layout.uvs.len(), cube.triangles().len());
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn layout(triangles: &[[DVec3; 3]], options: &LayoutOptions) -> Result<Layout> {
    layout_joined(triangles, None, options)
}

/// As [`layout`], but corners are joined only if they have the same number in `points`, where that is given.
/// Positions will not do for a cut mesh, since the two sides of a cut coincide at rest.
pub(crate) fn layout_joined(
    triangles: &[[DVec3; 3]],
    points: Option<&[[u32; 3]]>,
    options: &LayoutOptions,
) -> Result<Layout> {
    options.check()?;

    // Choose the triangles that get space.
    let is_buried = if options.assume_hull {
        vec![false; triangles.len()]
    } else {
        buried::find(triangles)
    };
    let kept: Vec<_> = (0..triangles.len())
        .filter(|&t| !is_buried[t] && has_area(triangles[t]))
        .collect();
    let shown: Vec<_> = kept.iter().map(|&triangle| triangles[triangle]).collect();

    // Lay those out.
    let wanted_padding = options.padding() + ROUNDING;
    let mut padding = wanted_padding;
    let mut warnings = Vec::new();
    let (placed, islands) = match options.mapping {
        Mapping::Keep => {
            return Err(Error::invalid(
                "bare triangles have no UVs to keep: only a bake of a mesh can keep them",
            ));
        }
        _ if shown.is_empty() => (Vec::new(), 0),
        Mapping::BoxProjection => {
            let adjacency = match points {
                Some(points) => adjacency_by_number(points, &kept),
                None => Adjacency::of(&shown),
            };
            box_projection::lay_out(&shown, adjacency, options.chart_angle, &mut padding)
        }
        Mapping::TriangleAtlas => {
            let texels = f64::from(options.resolution);
            let wanted_cell = options.min_cell / texels;
            let mut min_cell = wanted_cell;
            let placed = triangle_atlas::lay_out(&shown, &mut min_cell, &mut padding);
            let count = shown.len();
            if min_cell < wanted_cell {
                let side = min_cell * texels;
                warnings.push(format!(
                    "{count} minimum cells do not fit, and were shrunk to {side:.2} texels"
                ));
            }
            (placed, count)
        }
    };
    if padding < wanted_padding {
        warnings.push(format!(
            "{islands} islands do not fit with that padding, which was shrunk to {padding:.2e}"
        ));
    }

    // Round to single precision.
    let mut uvs = vec![[Vec2::ZERO; 3]; triangles.len()];
    for (triangle, corners) in kept.into_iter().zip(placed) {
        let [a, b, c] = corners.map(|corner| corner.as_vec2().as_dvec2());
        // Rounding can turn a sliver over, and then it is left without UVs.
        if (b - a).perp_dot(c - a) > 0.0 {
            uvs[triangle] = [a, b, c].map(|corner| corner.as_vec2());
        }
    }
    Ok(Layout {
        uvs,
        islands,
        buried: is_buried.iter().filter(|&&buried| buried).count(),
        warnings,
    })
}

/// The adjacency of the `kept` triangles, given the number of each corner's point.
fn adjacency_by_number(points: &[[u32; 3]], kept: &[usize]) -> Adjacency {
    let last_point = points.as_flattened().iter().max();
    let point_count = last_point.map_or(0, |&last| last as usize + 1);
    let triangles = kept.iter().map(|&triangle| points[triangle]).collect();
    Adjacency::of_vertices(triangles, point_count)
}

fn has_area(triangle: [DVec3; 3]) -> bool {
    let longest_squared = (0..3)
        .map(|i| triangle[i].distance_squared(triangle[(i + 1) % 3]))
        .fold(0.0, f64::max);
    area_vector(triangle).length() > MIN_HEIGHT_SHARE * longest_squared
}
