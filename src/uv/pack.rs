//! Packing charts by their outlines: each is dropped, largest first, where it best fits the skyline of
//! those before it (Lévy et al. 2002).

use glam::{DAffine2, DMat2, DVec2, dvec2};

use super::fitting::{extent, largest_fit};

/// The square is divided into about this many columns.
const COLUMNS: f64 = 400.0;
/// However small the padding is, a column is at least this wide, which bounds the time that packing takes.
const MIN_COLUMN_WIDTH: f64 = 0.25 / COLUMNS;
const QUARTER_TURNS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
/// The search for the scale starts from the first of these shares of its upper bound at which the charts fit.
const STARTING_SHARES: [f64; 3] = [0.6, 0.3, 0.05];
/// Each step of that search packs all the charts again, so there are few.
const BISECTION_STEPS: u32 = 6;
/// How much more the gap left under a chart costs than the chart's height, since nothing can fill that gap later.
const GAP_COST: f32 = 3.0;
/// Heights are in single precision, which is several times quicker, and so need this much room for rounding.
const SLACK: f32 = 1e-6;
/// Keeps a padding of a whole number of columns from rounding up to one more.
const COLUMN_SLACK: f64 = 1e-9;

/// All that packing needs to know of a chart.
pub(super) struct Outline {
    /// The edges of its boundary, in any order.
    pub edges: Vec<[DVec2; 2]>,
    pub area: f64,
}

impl Outline {
    fn points(&self) -> impl Iterator<Item = DVec2> {
        self.edges.as_flattened().iter().copied()
    }

    fn size(&self) -> DVec2 {
        let [low, high] = extent(self.points());
        high - low
    }
}

/// Each chart's transform into the unit square: some quarter turns, a scale that all share, and a shift.
/// Shrinks the padding only if nothing fits otherwise.
pub(super) fn pack(charts: &[Outline], padding: &mut f64) -> Vec<DAffine2> {
    let sizes: Vec<_> = charts.iter().map(Outline::size).collect();
    let half_perimeter = |chart: usize| sizes[chart].element_sum();
    let mut order: Vec<_> = (0..charts.len()).collect();
    order.sort_by(|&a, &b| half_perimeter(b).total_cmp(&half_perimeter(a)));

    // At this scale the charts would cover the whole square, or one of them would span it.
    let total_area: f64 = charts.iter().map(|chart| chart.area).sum();
    let longest = sizes
        .iter()
        .map(|size| size.max_element())
        .fold(0.0, f64::max);
    let too_large = total_area.sqrt().max(longest).recip();
    loop {
        let attempt = |scale: f64| {
            let mut skyline = Skyline::new(*padding);
            let mut transforms = vec![DAffine2::IDENTITY; charts.len()];
            for &chart in &order {
                transforms[chart] = skyline.insert(&charts[chart], scale)?;
            }
            Some(transforms)
        };
        for share in STARTING_SHARES {
            let scale = share * too_large;
            if let Some(transforms) = attempt(scale) {
                return largest_fit(transforms, scale..too_large, BISECTION_STEPS, attempt);
            }
        }
        *padding /= 2.0;
    }
}

/// The top of the charts that are packed so far.
struct Skyline {
    /// The lowest height at which each column is free, with the padding allowed for.
    heights: Vec<f32>,
    padding: f64,
    column_width: f64,
    /// How many columns the padding spans.
    padding_columns: usize,
}

/// A turned and scaled chart, as its bottom and top in each of its columns.
struct Profile {
    /// Turns and scales the chart, and puts the lower left corner of its box at the origin.
    to_origin: DAffine2,
    bottoms: Vec<f32>,
    tops: Vec<f32>,
    height: f32,
}

/// Where a profile comes to rest on the skyline.
#[derive(Clone, Copy)]
struct Placement {
    cost: f32,
    first_column: usize,
    /// The height of the bottom of its box.
    lift: f32,
}

impl Skyline {
    fn new(padding: f64) -> Self {
        // The padding is a whole number of columns where it can be, so that rounding it up wastes nothing.
        let column_width = (padding / (padding * COLUMNS).ceil()).max(MIN_COLUMN_WIDTH);
        let columns = ((1.0 - 2.0 * padding) / column_width) as usize;
        Self {
            heights: vec![padding as f32 + SLACK; columns],
            padding,
            column_width,
            padding_columns: (padding / column_width - COLUMN_SLACK).ceil() as usize,
        }
    }

    /// Drops a chart at its best place and turn, and gives its transform. `None` if it fits nowhere.
    fn insert(&mut self, chart: &Outline, scale: f64) -> Option<DAffine2> {
        let (placement, profile) = QUARTER_TURNS
            .into_iter()
            .map(|turn| self.profile(chart, DMat2::from_cols(turn, turn.perp()) * scale))
            .filter_map(|profile| Some((self.best_placement(&profile)?, profile)))
            .min_by(|(a, _), (b, _)| a.cost.total_cmp(&b.cost))?;

        // Raise the skyline over the chart, and over the padding on each side of it.
        for (column, top) in (placement.first_column..).zip(&profile.tops) {
            let free_from = placement.lift + top + self.padding as f32 + SLACK;
            let start = column.saturating_sub(self.padding_columns);
            let end = (column + self.padding_columns + 1).min(self.heights.len());
            for height in &mut self.heights[start..end] {
                *height = higher(*height, free_from);
            }
        }
        let left = self.padding + placement.first_column as f64 * self.column_width;
        Some(DAffine2::from_translation(dvec2(left, placement.lift.into())) * profile.to_origin)
    }

    /// The profile of a chart that is turned and scaled by `linear`.
    fn profile(&self, chart: &Outline, linear: DMat2) -> Profile {
        let [low, high] = extent(chart.points().map(|at| linear * at));
        let to_origin = DAffine2::from_mat2_translation(linear, -low);
        let width = ((high.x - low.x) / self.column_width) as usize + 1;
        let mut bottoms = vec![f32::INFINITY; width];
        let mut tops = vec![0.0; width];
        for edge in &chart.edges {
            // Walk the edge from left to right, with x in columns.
            let [a, b] =
                edge.map(|at| to_origin.transform_point2(at) / dvec2(self.column_width, 1.0));
            let [left, right] = if a.x < b.x { [a, b] } else { [b, a] };
            let last = (right.x as usize).min(width - 1);
            let mut entry = left.y as f32;
            for column in (left.x as usize).min(last)..=last {
                let share = if column == last {
                    1.0
                } else {
                    (column as f64 + 1.0 - left.x) / (right.x - left.x)
                };
                let exit = left.lerp(right, share).y as f32;
                bottoms[column] = bottoms[column].min(entry.min(exit));
                tops[column] = higher(tops[column], higher(entry, exit));
                entry = exit;
            }
        }
        Profile {
            to_origin,
            bottoms,
            tops,
            height: (high.y - low.y) as f32,
        }
    }

    /// The cheapest place at which a profile fits.
    fn best_placement(&self, profile: &Profile) -> Option<Placement> {
        let width = profile.bottoms.len();
        debug_assert!(width > 0);

        // Find how high it would come to rest, for each first column.
        let first_columns = (self.heights.len() + 1).checked_sub(width)?;
        let mut lifts = vec![self.padding as f32 + SLACK; first_columns];
        for (column, bottom) in profile.bottoms.iter().enumerate() {
            for (lift, height) in lifts.iter_mut().zip(&self.heights[column..]) {
                *lift = higher(*lift, height - bottom);
            }
        }

        // Slide it along, keeping the sum of the heights under it.
        let ceiling = 1.0 - self.padding as f32 - SLACK;
        let mean_bottom = profile.bottoms.iter().sum::<f32>() / width as f32;
        let mut sum_under: f32 = self.heights[..width - 1].iter().sum();
        let mut best: Option<Placement> = None;
        for (first_column, lift) in lifts.into_iter().enumerate() {
            sum_under += self.heights[first_column + width - 1];
            let mean_gap = lift + mean_bottom - sum_under / width as f32;
            let cost = lift + GAP_COST * mean_gap;
            if lift + profile.height <= ceiling && best.is_none_or(|best| cost < best.cost) {
                best = Some(Placement {
                    cost,
                    first_column,
                    lift,
                });
            }
            sum_under -= self.heights[first_column];
        }
        best
    }
}

/// Unlike `max`, this is one instruction, and its loops vectorise.
fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
