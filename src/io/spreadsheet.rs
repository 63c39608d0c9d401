//! Text that goes into a CSV file.

/// A spreadsheet would take a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Names come from the user, so one that looks like a formula is escaped with a quote.
pub(crate) fn column_name(name: &str, part: &str) -> String {
    let is_blank = |c: char| c.is_whitespace() || c.is_control();
    let is_formula = name
        .trim_start_matches(is_blank)
        .starts_with(FORMULA_STARTS);
    let escape = if is_formula { "'" } else { "" };
    format!("{escape}{name}_{part}")
}
