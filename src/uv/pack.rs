//! Packing charts by their outlines: each is dropped, largest first, where it best fits the skyline of
//! those before it (Lévy et al. 2002).

use glam::{DAffine2, DMat2, DVec2, dvec2};

use super::layout::{extent, largest_fit};

/// The square is divided into about this many columns.
const COLUMNS: f64 = 400.0;
const QUARTER_TURNS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];

pub(super) struct Outline {
    pub edges: Vec<[DVec2; 2]>,
    pub area: f64,
}

/// Each chart's way into the unit square: a quarter turn, the one scale and a shift.
pub(super) fn pack(charts: &[Outline], padding: &mut f64) -> Vec<DAffine2> {
    let sizes: Vec<_> = charts
        .iter()
        .map(|chart| extent(chart.edges.as_flattened().iter().copied()))
        .map(|[low, high]| high - low)
        .collect();
    let bulk = |chart: usize| sizes[chart].element_sum();
    let mut order: Vec<_> = (0..charts.len()).collect();
    order.sort_by(|&a, &b| bulk(b).total_cmp(&bulk(a)));
    let longest = sizes
        .iter()
        .map(|size| size.max_element())
        .fold(0.0, f64::max);
    let too_large = charts
        .iter()
        .map(|chart| chart.area)
        .sum::<f64>()
        .sqrt()
        .max(longest)
        .recip();
    loop {
        let attempt = |scale: f64| {
            let (mut skyline, mut places) = (
                Skyline::new(*padding),
                vec![DAffine2::IDENTITY; charts.len()],
            );
            for &chart in &order {
                places[chart] = skyline.drop(&charts[chart], scale)?;
            }
            Some(places)
        };
        for share in [0.6, 0.3, 0.05] {
            if let Some(places) = attempt(share * too_large) {
                return largest_fit(places, [share * too_large, too_large], 6, attempt);
            }
        }
        *padding /= 2.0;
    }
}

/// The lowest height at which each column is free, with the padding allowed for.
struct Skyline {
    heights: Vec<f32>,
    padding: f64,
    column: f64,
    /// How many columns the padding spans.
    reach: usize,
}

/// A chart's bottom and top in each of its columns.
struct Profile {
    to_origin: DAffine2,
    bottoms: Vec<f32>,
    tops: Vec<f32>,
    height: f32,
}

/// Heights are in single precision, which is several times quicker, and so need this much room.
const SLACK: f32 = 1e-6;

impl Skyline {
    fn new(padding: f64) -> Self {
        let column = (padding / (padding * COLUMNS).ceil()).max(0.25 / COLUMNS);
        let heights = vec![padding as f32 + SLACK; ((1.0 - 2.0 * padding) / column) as usize];
        Self {
            heights,
            padding,
            column,
            reach: (padding / column - 1e-9).ceil() as usize,
        }
    }

    fn drop(&mut self, chart: &Outline, scale: f64) -> Option<DAffine2> {
        let turned = QUARTER_TURNS
            .into_iter()
            .map(|turn| self.profile(chart, DMat2::from_cols(turn, turn.perp()) * scale));
        let placed = turned.filter_map(|profile| Some((self.best_place(&profile)?, profile)));
        let ((_, first, lift), profile) = placed.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        for (column, top) in (first..).zip(&profile.tops) {
            let near = column.saturating_sub(self.reach)
                ..(column + self.reach + 1).min(self.heights.len());
            self.heights[near].iter_mut().for_each(|height| {
                *height = higher(*height, lift + top + self.padding as f32 + SLACK)
            });
        }
        Some(
            DAffine2::from_translation(dvec2(
                self.padding + first as f64 * self.column,
                lift.into(),
            )) * profile.to_origin,
        )
    }

    fn profile(&self, chart: &Outline, turn: DMat2) -> Profile {
        let [low, high] = extent(chart.edges.as_flattened().iter().map(|&at| turn * at));
        let to_origin = DAffine2::from_mat2_translation(turn, -low);
        let count = ((high.x - low.x) / self.column) as usize + 1;
        let (mut bottoms, mut tops) = (vec![f32::INFINITY; count], vec![0.0; count]);
        for edge in &chart.edges {
            let [a, b] = edge.map(|at| to_origin.transform_point2(at) / dvec2(self.column, 1.0));
            let [left, right] = if a.x < b.x { [a, b] } else { [b, a] };
            let (last, mut from) = ((right.x as usize).min(count - 1), left.y as f32);
            for column in (left.x as usize).min(last)..=last {
                let share = if column == last {
                    1.0
                } else {
                    (column as f64 + 1.0 - left.x) / (right.x - left.x)
                };
                let to = left.lerp(right, share).y as f32;
                (bottoms[column], tops[column]) = (
                    bottoms[column].min(from.min(to)),
                    higher(tops[column], higher(from, to)),
                );
                from = to;
            }
        }
        Profile {
            to_origin,
            bottoms,
            tops,
            height: (high.y - low.y) as f32,
        }
    }

    /// The cost, the first column, and the height at which it comes to rest there.
    fn best_place(&self, profile: &Profile) -> Option<(f32, usize, f32)> {
        let width = profile.bottoms.len();
        let mut lifts =
            vec![self.padding as f32 + SLACK; (self.heights.len() + 1).checked_sub(width)?];
        for (column, bottom) in profile.bottoms.iter().enumerate() {
            lifts
                .iter_mut()
                .zip(&self.heights[column..])
                .for_each(|(lift, height)| *lift = higher(*lift, height - bottom));
        }
        let (ceiling, mean_bottom) = (
            1.0 - self.padding as f32 - SLACK,
            profile.bottoms.iter().sum::<f32>() / width as f32,
        );
        let (mut under, mut best) = (
            self.heights[..width - 1].iter().sum::<f32>(),
            None::<(f32, _, _)>,
        );
        for (first, lift) in lifts.into_iter().enumerate() {
            under += self.heights[first + width - 1];
            // Its height, and above all the mean gap that is left under it for good.
            let cost = lift + 3.0 * (lift + mean_bottom - under / width as f32);
            if lift + profile.height <= ceiling && best.is_none_or(|(least, ..)| cost < least) {
                best = Some((cost, first, lift));
            }
            under -= self.heights[first];
        }
        best
    }
}

/// Unlike `max`, this is one instruction, and its loops vectorise.
fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
