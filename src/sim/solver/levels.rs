//! Choosing a body's substeps, and the levels of shorter steps that its needier nodes take within them.
//!
//! Needs and rates are in steps a [`FRAME`](crate::FRAME). Costs are in steps of one node with its tets.

use crate::sim::settings::{MAX_AUTOMATIC_SUBSTEPS, MIN_AUTOMATIC_SUBSTEPS, Settings};

const MIN_RATE: f32 = MIN_AUTOMATIC_SUBSTEPS as f32;
const MAX_RATE: f32 = MAX_AUTOMATIC_SUBSTEPS as f32;
/// Needs are told apart to this many classes for each doubling, from the least automatic count up.
const CLASSES_PER_DOUBLING: f32 = 4.0;
const CLASSES: usize = 48;
/// What a node costs on a level, which runs on one thread and is built afresh in each step.
const NODE_COST: f32 = 1.2;
/// What it costs to hand a node's particles to a deeper level and back.
const HANDOVER_COST: f32 = 0.2;
/// What a level's step costs even if it is empty.
const LEVEL_COST: f32 = 16.0;
const MAX_LEVELS: usize = 6;
/// The steps of a level cover this many times the step outside them. With less, the fastest
/// vibrations that they leave would be too fast for that one.
pub(super) const SPAN: f32 = 1.3;
/// On a level the tets are explicit too, so the nodes and the tets each get only a share of the limit
/// of stability.
pub(super) const NODE_SHARE: f32 = 0.6;
pub(super) const TET_SHARE: f32 = 0.4;
/// A level steps this many times as often as its nodes need, since they get only [`NODE_SHARE`] of each
/// step's stiffness: it is about one over that share's square root.
const LEVEL_MARGIN: f32 = 1.3;
/// A need that has overflowed counts as this, so that it can come down to the budget.
const MAX_NEED: f32 = 1e5;

/// How many nodes have each class of need.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    classes: [Class; CLASSES],
    /// The substeps themselves must come at least this often, whatever the levels do.
    least_rate: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Class {
    count: u32,
    /// The greatest among its nodes.
    need: f32,
}

/// The levels within a substep, from the outermost in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Levels {
    levels: [Level; MAX_LEVELS],
    count: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Level {
    /// Nodes that need more than this are on this level, or a deeper one.
    pub threshold: f32,
    /// How many steps it takes within one of the level outside it.
    pub steps: u32,
}

/// The cheapest way to serve the classes after some class, within each step that serves that one.
#[derive(Clone, Copy, Default)]
struct Choice {
    cost: f32,
    /// The last class of the next level.
    last: usize,
}

/// The classes that have nodes, with no need above a ceiling.
struct Ladder {
    classes: [Class; CLASSES],
    count: usize,
    /// For each of those classes.
    choices: [Choice; CLASSES],
}

impl Default for Demand {
    fn default() -> Self {
        Self {
            classes: [Class::default(); CLASSES],
            least_rate: 0.0,
        }
    }
}

impl Demand {
    #[inline]
    pub fn add(&mut self, need: f32) {
        let doublings = (need / MIN_RATE).log2();
        let place = ((doublings * CLASSES_PER_DOUBLING).ceil() as usize).min(CLASSES - 1);
        let class = &mut self.classes[place];
        class.count += 1;
        class.need = class.need.max(need);
    }

    /// Has the substeps themselves come at no less than this rate.
    pub fn ask_for(&mut self, rate: f32) {
        self.least_rate = self.least_rate.max(rate);
    }

    /// The rate of substeps at which the body costs least.
    pub fn cheapest_rate(&self) -> f32 {
        let ladder = self.affordable_ladder();
        let least = self.least_rate.min(MAX_RATE);
        ladder
            .cheapest_base(least)
            .map_or(least, |base| ladder.classes[base.last].need)
    }

    /// The levels that serve the nodes which need more than this rate of substeps. A fixed count of substeps has none.
    pub fn levels_for(&self, mut rate: f32, settings: &Settings) -> Levels {
        let mut levels = Levels::default();
        if settings.substeps.is_some() {
            return levels;
        }
        let ladder = self.affordable_ladder();
        let mut first = ladder.classes[..ladder.count].partition_point(|class| class.need <= rate);
        let mut threshold = rate;
        while first < ladder.count {
            let is_deepest = levels.count + 1 == MAX_LEVELS;
            let last = if is_deepest {
                ladder.count - 1
            } else {
                ladder.choose(first, rate).last
            };
            let steps = steps_within(rate, ladder.classes[last].need);
            levels.levels[levels.count] = Level { threshold, steps };
            levels.count += 1;
            rate *= steps as f32 / SPAN;
            threshold = rate / LEVEL_MARGIN;
            first = last + 1;
            first += ladder.classes[first..ladder.count]
                .partition_point(|class| class.need <= threshold);
        }
        levels
    }

    /// Lowers the greatest needs until the body costs no more than the most automatic substeps would.
    fn affordable_ladder(&self) -> Ladder {
        let nodes: u32 = self.classes.iter().map(|class| class.count).sum();
        let budget = MAX_RATE * nodes as f32;
        let is_too_dear = |ladder: &Ladder| {
            ladder
                .cheapest_base(0.0)
                .is_none_or(|base| base.cost > budget)
        };
        let mut ladder = Ladder::of(&self.classes);
        while ladder.ceiling() > MAX_RATE && is_too_dear(&ladder) {
            ladder.lower_ceiling();
        }
        ladder
    }
}

impl Ladder {
    fn of(classes: &[Class; CLASSES]) -> Self {
        let mut ladder = Self {
            classes: [Class::default(); CLASSES],
            count: 0,
            choices: [Choice::default(); CLASSES],
        };
        for class in classes.iter().filter(|class| class.count > 0) {
            ladder.classes[ladder.count] = Class {
                need: class.need.clamp(MIN_RATE, MAX_NEED),
                ..*class
            };
            ladder.count += 1;
        }
        ladder.choose_all();
        ladder
    }

    /// Lowers the greatest need by one class, and joins it to the class below if it reaches that.
    fn lower_ceiling(&mut self) {
        let top = self.count - 1;
        let lowered = self.classes[top].need / CLASSES_PER_DOUBLING.recip().exp2();
        self.classes[top].need = lowered.max(MAX_RATE);
        if top > 0 && self.classes[top - 1].need >= self.classes[top].need {
            self.classes[top - 1].count += self.classes[top].count;
            self.count -= 1;
        }
        self.choose_all();
    }

    /// Each choice depends on those of the classes after it.
    fn choose_all(&mut self) {
        for class in (0..self.count).rev() {
            self.choices[class] = self.choose(class + 1, self.classes[class].need);
        }
    }

    /// The cheapest way to serve the classes from `first` on, within a step at this rate.
    fn choose(&self, first: usize, rate: f32) -> Choice {
        let classes = &self.classes[first..self.count];
        let all: u32 = classes.iter().map(|class| class.count).sum();
        let mut own = 0;
        let choices = (first..).zip(classes).map(|(last, class)| {
            own += class.count;
            let step_cost = LEVEL_COST + NODE_COST * own as f32 + self.choices[last].cost;
            let steps = steps_within(rate, class.need);
            Choice {
                cost: (steps as f32 * (step_cost + HANDOVER_COST * (all - own) as f32))
                    + HANDOVER_COST * all as f32,
                last,
            }
        });
        choices
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
            .unwrap_or_default()
    }

    /// The last class that the substeps themselves should serve, at no less than this rate, and what a
    /// frame then costs.
    fn cheapest_base(&self, least: f32) -> Option<Choice> {
        let classes = &self.classes[..self.count];
        let nodes: u32 = classes.iter().map(|class| class.count).sum();
        let choice = |last: usize| Choice {
            cost: classes[last].need * (nodes as f32 + self.choices[last].cost),
            last,
        };
        (0..self.count)
            .filter(|&last| (least..=MAX_RATE).contains(&classes[last].need))
            .map(choice)
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The greatest need.
    fn ceiling(&self) -> f32 {
        self.classes[..self.count]
            .last()
            .map_or(0.0, |class| class.need)
    }
}

/// How many steps of a level serve this need, within one step at this rate.
fn steps_within(rate: f32, need: f32) -> u32 {
    (SPAN * LEVEL_MARGIN * need / rate).ceil() as u32
}

impl Levels {
    pub fn as_slice(&self) -> &[Level] {
        &self.levels[..self.count]
    }

    /// The rate of the steps that a node with this need takes, within substeps at this rate.
    pub fn rate_of(&self, need: f32, rate: f32) -> f32 {
        let outer = &self.levels[..usize::from(self.depth_of(need))];
        outer
            .iter()
            .fold(rate, |rate, level| rate * (level.steps as f32 / SPAN))
    }

    /// The rate of plain substeps that would ease that node as much.
    pub fn effective_rate(&self, need: f32, rate: f32) -> f32 {
        let share = if self.depth_of(need) == 0 {
            1.0
        } else {
            NODE_SHARE
        };
        self.rate_of(need, rate) * share.sqrt()
    }

    /// How deep a node with this need is. At 0, the substeps themselves serve it.
    #[inline]
    pub fn depth_of(&self, need: f32) -> u8 {
        self.as_slice()
            .iter()
            .take_while(|level| need > level.threshold)
            .count() as u8
    }
}
