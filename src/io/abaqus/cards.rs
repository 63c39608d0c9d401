//! The lines of an `.inp`: keywords with their parameters, and data with commas between its fields.

use crate::error::{Error, Result};
use crate::io::text::{parse_number, quoted};

/// The parameters that have no value, which a keyword's second line may start with.
const FLAGS: [&str; 3] = ["generate", "internal", "unsorted"];

/// A line that starts with one star.
pub(super) struct Keyword {
    /// In lower case and with no spaces, as the parameters' names are.
    pub name: String,
    parameters: Vec<(String, String)>,
}

impl Keyword {
    pub fn parse(line: &str) -> Option<Self> {
        let rest = line
            .trim_start()
            .strip_prefix('*')
            .filter(|rest| !rest.starts_with('*'))?;
        let (name, parameters) = rest.split_once(',').unwrap_or((rest, ""));
        let mut keyword = Self {
            name: plain(name),
            parameters: Vec::new(),
        };
        keyword.add_parameters(parameters);
        Some(keyword)
    }

    /// Whether a line after a keyword's trailing comma has more parameters. Some programs put data there.
    pub fn is_continued_by(line: &str) -> bool {
        let first = plain(line.split(',').next().unwrap_or_default());
        !first.starts_with('*') && (first.contains('=') || FLAGS.contains(&&*first))
    }

    pub fn add_parameters(&mut self, line: &str) {
        for parameter in between_commas(line) {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            self.parameters
                .push((plain(name), unquoted(value).to_owned()));
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let found = self.parameters.iter().find(|(known, _)| known == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn require(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| {
            Error::invalid(format_args!(
                "*{} has no {}",
                self.name.to_uppercase(),
                name.to_uppercase()
            ))
        })
    }
}

/// Whether a line is neither blank nor a comment.
pub(super) fn has_content(line: &str) -> bool {
    let line = line.trim_start();
    !line.is_empty() && !line.starts_with("**")
}

pub(super) fn ends_with_comma(line: &str) -> bool {
    line.trim_end().ends_with(',')
}

/// The fields of a line of data. One may be empty, which stands for its default.
pub(super) fn fields(line: &str) -> Vec<&str> {
    let line = line.trim();
    // Some programs separate numbers with spaces alone.
    if !line.contains(',')
        && line
            .split_whitespace()
            .all(|word| parse_number(word).is_some())
    {
        return line.split_whitespace().collect();
    }
    between_commas(line.trim_end_matches(|c: char| c == ',' || c.is_whitespace()))
        .map(str::trim)
        .collect()
}

/// The number of a node or an element.
pub(super) fn label(field: &str) -> Result<u64> {
    field.parse().map_err(|_| {
        Error::invalid(format_args!(
            "expected a whole number, found {}",
            quoted(field)
        ))
    })
}

/// The first `N` fields as numbers. Those that are empty or missing are 0.
pub(super) fn numbers<const N: usize>(fields: &[&str]) -> Result<[f64; N]> {
    let mut numbers = [0.0; N];
    for (number, field) in numbers
        .iter_mut()
        .zip(fields)
        .filter(|(_, field)| !field.is_empty())
    {
        *number = parse_number(field)
            .filter(|number| number.is_finite())
            .ok_or_else(|| {
                Error::invalid(format_args!(
                    "expected a finite number, found {}",
                    quoted(field)
                ))
            })?;
    }
    Ok(numbers)
}

pub(super) fn unquoted(name: &str) -> &str {
    name.trim().trim_matches('"')
}

/// What a name is known by. Abaqus ignores its case.
pub(super) fn key(name: &str) -> String {
    unquoted(name).to_lowercase()
}

fn plain(word: &str) -> String {
    word.split_whitespace()
        .collect::<String>()
        .to_ascii_lowercase()
}

/// Splits at the commas that are not within quotes.
fn between_commas(line: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    line.split(move |c: char| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    })
}
