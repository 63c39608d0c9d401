//! The syntax that an OBJ and its material libraries share: a keyword and its words on each line.

use crate::error::Result;
use crate::io::text::Words;

/// Visits each line, with its keyword in lower case.
pub(super) fn each_statement<'a>(
    text: &'a str,
    mut visit: impl FnMut(&str, &mut Words<'a>) -> Result<()>,
) -> Result<()> {
    let mut words = Words::by_line(text);
    let mut keyword = String::new();
    while words.next_line() {
        keyword.replace_range(.., words.next().unwrap_or_default());
        keyword.make_ascii_lowercase();
        visit(&keyword, &mut words)?;
    }
    Ok(())
}
