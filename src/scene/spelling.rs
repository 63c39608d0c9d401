//! Suggestions for a name that was misspelled.

use crate::error::{Error, Result};

/// Added to the likeness, which runs from 0 to 1, of a known name that contains the unknown one, so
/// that `melon` finds `watermelon`.
const SUBSTRING_BONUS: f64 = 0.5;
/// A shorter name is part of too many others to earn the bonus.
const MIN_SUBSTRING_LENGTH: usize = 4;

/// Says that a name is unknown, and which known one is nearest.
pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let lower = name.to_lowercase();
    match known.max_by(|a, b| likeness(&lower, a).total_cmp(&likeness(&lower, b))) {
        Some(nearest) => format!("unknown {what} `{name}`; the nearest is `{nearest}`"),
        None => format!("unknown {what} `{name}`"),
    }
}

/// The choice with this name, or an error that suggests the nearest.
pub(super) fn choose<T: Clone>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    match choices.iter().find(|(known, _)| *known == name) {
        Some((_, choice)) => Ok(choice.clone()),
        None => {
            let known = choices.iter().map(|&(known, _)| known);
            Err(Error::invalid(unknown(what, name, known)))
        }
    }
}

fn likeness(name: &str, known: &str) -> f64 {
    let is_substring = name.len() >= MIN_SUBSTRING_LENGTH && known.contains(name);
    let bonus = if is_substring { SUBSTRING_BONUS } else { 0.0 };
    strsim::jaro_winkler(name, known) + bonus
}
