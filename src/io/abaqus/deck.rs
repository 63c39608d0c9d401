//! An input deck: a file and those that it includes, as a list of keywords that each have their data.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::cards::{Keyword, ends_with_comma, has_content};
use crate::error::{Error, Result, ensure};
use crate::io::files::read_file;
use crate::io::find::in_any_case;
use crate::io::text::{decode_text, opening, quoted};
use crate::limits::{DECK_BYTES, DECK_FILES, DECK_LINES, INCLUDE_DEPTH};

/// It is more of a file than [`recognises`] looks at.
const START_BYTES: u64 = 1 << 16;
/// A deck has one of these near its top.
const FIRST_KEYWORDS: [&str; 5] = ["heading", "part", "node", "element", "include"];
/// The keywords that read another file, if they have an `INPUT`.
const INCLUDING_KEYWORDS: [&str; 5] = ["include", "node", "element", "nset", "elset"];

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    let is_all_comments =
        opening.trim_start().starts_with("**") && !opening.lines().any(has_content);
    let mut keywords = opening.lines().filter_map(Keyword::parse);
    is_all_comments || keywords.any(|keyword| FIRST_KEYWORDS.contains(&&*keyword.name))
}

/// The files that this one includes, if it is a deck.
pub(in crate::io) fn included_files(path: &Path) -> Vec<PathBuf> {
    // A pipe cannot be read a second time.
    let mut start = Vec::new();
    let is_deck = path.is_file()
        && File::open(path)
            .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
            .is_ok()
        && recognises(&start);
    if !is_deck {
        return Vec::new();
    }
    // A deck that cannot be read does not load either, so there is nothing to keep from harm.
    let deck = read_file(path).and_then(|bytes| Deck::read(&bytes, Some(path)));
    deck.map_or(Vec::new(), |deck| deck.included)
}

/// The text of one file.
struct Source {
    text: String,
    /// It is `None` for the deck's own file, which the caller names.
    path: Option<PathBuf>,
}

impl Source {
    fn locate(&self, error: Error, line: usize) -> Error {
        let error = error.at_line(line);
        match &self.path {
            Some(path) => error.at(path.display()),
            None => error,
        }
    }
}

/// Lines of one file that have no keyword among them.
struct Run {
    source: Rc<Source>,
    bytes: Range<usize>,
    first_line: usize,
}

/// How much there is to read. Includes and instances multiply it, so a small file can describe more than memory holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    lines: usize,
    bytes: usize,
}

impl Size {
    pub fn add(&mut self, more: Self) -> Result<()> {
        self.lines += more.lines;
        self.bytes += more.bytes;
        DECK_LINES.check(self.lines)?;
        DECK_BYTES.check(self.bytes)
    }
}

/// A keyword and its data.
pub(super) struct Block {
    pub keyword: Keyword,
    pub size: Size,
    source: Rc<Source>,
    line: usize,
    data: Vec<Run>,
}

impl Block {
    /// Adds the keyword's place to an error.
    pub fn locate(&self, error: Error) -> Error {
        self.source.locate(error, self.line)
    }

    /// Visits the lines of data, and adds its line's place to an error.
    pub fn each_line(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        for run in &self.data {
            let lines = run.source.text[run.bytes.clone()].lines();
            for (line, number) in lines.zip(run.first_line..) {
                if has_content(line) {
                    visit(line).map_err(|error| run.source.locate(error, number))?;
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Deck {
    pub blocks: Vec<Block>,
    /// The names of the included files that were not found. They may hold only materials or steps.
    pub missing: Vec<String>,
    included: Vec<PathBuf>,
    /// The files that are being read, with the deck's own first.
    open: Vec<PathBuf>,
    size: Size,
}

impl Deck {
    /// With no path, no other file is read.
    pub fn read(bytes: &[u8], path: Option<&Path>) -> Result<Self> {
        let mut deck = Self::default();
        deck.open.extend(path.map(Path::to_owned));
        let text = decode_text(bytes).into_owned();
        deck.scan(&Rc::new(Source { text, path: None }))?;
        Ok(deck)
    }

    fn scan(&mut self, source: &Rc<Source>) -> Result<()> {
        self.size.add(Size {
            lines: source.text.lines().count(),
            bytes: source.text.len(),
        })?;
        let mut lines = source.text.split_inclusive('\n').zip(1..).peekable();
        let mut end = 0;
        while let Some((mut line, number)) = lines.next() {
            let start = end;
            end += line.len();
            let Some(mut keyword) = Keyword::parse(line) else {
                self.add_data(source, start..end, number);
                continue;
            };
            let is_more =
                |(next, _): &(&str, usize)| !has_content(next) || Keyword::is_continued_by(next);
            while ends_with_comma(line)
                && let Some((next, _)) = lines.next_if(is_more)
            {
                end += next.len();
                if has_content(next) {
                    keyword.add_parameters(next);
                    line = next;
                }
            }

            let is_including = INCLUDING_KEYWORDS.contains(&&*keyword.name);
            let input = keyword
                .get("input")
                .filter(|_| is_including)
                .map(str::to_owned);
            // What is included may go on with the data of the keyword before.
            if keyword.name != "include" {
                self.blocks.push(Block {
                    keyword,
                    size: Size {
                        lines: 1,
                        bytes: end - start,
                    },
                    source: source.clone(),
                    line: number,
                    data: Vec::new(),
                });
            }
            if let Some(name) = input {
                self.include(&name, source, number)?;
            }
        }
        Ok(())
    }

    /// Gives a line to the latest keyword.
    fn add_data(&mut self, source: &Rc<Source>, bytes: Range<usize>, line: usize) {
        let Some(block) = self.blocks.last_mut() else {
            return;
        };
        block.size.lines += 1;
        block.size.bytes += bytes.len();
        match block.data.last_mut() {
            Some(run) if Rc::ptr_eq(&run.source, source) && run.bytes.end == bytes.start => {
                run.bytes.end = bytes.end;
            }
            _ => block.data.push(Run {
                source: source.clone(),
                bytes,
                first_line: line,
            }),
        }
    }

    /// Reads the file that this line of another names.
    fn include(&mut self, name: &str, named_in: &Source, line: usize) -> Result<()> {
        let locate = |error| named_in.locate(error, line);
        DECK_FILES
            .check(self.included.len() + self.missing.len() + 1)
            .map_err(locate)?;
        let Some(path) = self.find(name) else {
            self.missing.push(name.replace(char::is_control, " "));
            return Ok(());
        };
        self.check_nesting(&path, name).map_err(locate)?;
        let text = decode_text(&read_file(&path).map_err(locate)?).into_owned();
        self.included.push(path.clone());
        self.open.push(path.clone());
        self.scan(&Rc::new(Source {
            text,
            path: Some(path),
        }))?;
        self.open.pop();
        Ok(())
    }

    fn check_nesting(&self, path: &Path, name: &str) -> Result<()> {
        ensure!(
            !self.open.iter().any(|open| open == path),
            "{} includes itself",
            quoted(name)
        );
        INCLUDE_DEPTH.check(self.open.len())
    }

    /// Looks beside the file that names it, and then beside the deck, from where Abaqus is run.
    /// A path from its author's machine is tried without its folders too.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let name = name.replace('\\', "/");
        let file_name = name.rsplit('/').next()?;
        let homes = [self.open.last()?.parent()?, self.open.first()?.parent()?];
        [&*name, file_name]
            .into_iter()
            .find_map(|name| homes.iter().find_map(|home| in_any_case(&home.join(name))))
    }
}
