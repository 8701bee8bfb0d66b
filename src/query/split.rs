//! Writes selected games into many files. They wait in a spool, so only one file is open at a time.

use std::fs::File;
use std::io::{self, BufWriter};
use std::num::NonZeroU64;
use std::path::Path;
use std::str::FromStr;

use foldhash::HashMap;

use super::export::encoder;
use super::order::fold_packed;
use super::{Found, Games, Summary};
use crate::condition::Condition;
use crate::diagnostics::{Observer, Progress};
use crate::dimension::{Dimension, Group, UnknownDimension};
use crate::formats::write::{Sink, WriteOptions};
use crate::store::Spool;
use crate::{Error, Result};

/// The length to which a value is cut in a file's name.
const NAME_BYTES: usize = 120;

/// How to share games out among files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// A file for each value. By player, a game is in the file of each.
    By(Dimension),
    /// A file for each so many games.
    Every(NonZeroU64),
}

/// Reads a number, or the name of a [`Dimension`].
impl FromStr for Split {
    type Err = UnknownDimension;

    fn from_str(text: &str) -> Result<Split, UnknownDimension> {
        text.trim().parse().map(Split::Every).or_else(|_| text.parse().map(Split::By))
    }
}

/// Games that have been read and shared out, and are ready to be written.
pub struct Parts<'a> {
    spool: Spool,
    /// The place of each is the key of its games.
    file_names: Vec<String>,
    options: WriteOptions,
    condition: Condition,
    summary: Summary,
    observer: &'a dyn Observer,
}

impl<'a> Games<'a> {
    /// Reads the games and shares them out. No file is written before [`Parts::write`].
    ///
    /// ```
    /// use tabiya::query::Sources;
    /// use tabiya::{Filter, Input, ReadOptions, WriteOptions};
    ///
    /// let text = "[Date \"1924.03.16\"]\n\n1. Nf3 *\n\n[Date \"1927.??.??\"]\n\n1. d4 *";
    /// let mut sources = Sources::open([Input::stream(text.as_bytes())], &ReadOptions::default())?;
    /// let parts = sources.select(&Filter::default(), &())?.split(&"year".parse()?, &WriteOptions::default())?;
    /// assert_eq!(parts.file_names(), ["1924.pgn", "1927.pgn"]);
    /// # let folder = tempfile::tempdir()?;
    /// parts.write(folder.path())?.check()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Games::write`].
    pub fn split(self, split: &Split, options: &WriteOptions) -> Result<Parts<'a>> {
        options.check()?;
        let (observer, condition) = (self.observer, self.condition.clone());
        let (mut spool, mut keys, mut names) = (Spool::new()?, HashMap::default(), FileNames::default());
        let mut place = 0_u64;
        let pack = |run: &mut Vec<_>, found: Found| {
            let groups = if let Split::By(dimension) = split { dimension.groups(&found.game) } else { Vec::new() };
            run.push((groups, found.pack()));
        };
        let summary = self.fold(pack, |run| {
            for (groups, game) in run {
                if let Split::Every(size) = split {
                    spool.push(place / *size, &[], &game)?;
                    place += 1;
                }
                for group in groups {
                    spool.push(*keys.entry(group).or_insert_with_key(|group| names.add(group)), &[], &game)?;
                }
            }
            Ok(())
        })?;
        if let Split::Every(size) = split {
            let files = place.div_ceil(size.get());
            names.stems = (1..=files).map(|file| format!("{file:00$}", files.to_string().len())).collect();
        }
        let file_names = names.stems.iter().map(|stem| format!("{stem}.{}", options.format.extension())).collect();
        Ok(Parts { spool, file_names, options: options.clone(), condition, summary, observer })
    }
}

impl Parts<'_> {
    /// The files that will be written. The names are safe on Linux, macOS and Windows, and differ in more than case.
    pub fn file_names(&self) -> &[String] {
        &self.file_names
    }

    /// Writes the files into a folder, which is made if need be, in place of any that have their names.
    ///
    /// # Errors
    /// [`Error::Output`] names the file that failed; [`Error::Cancelled`] if the observer asks. The files before it
    /// are whole, and it is left as it was.
    pub fn write(self, folder: &Path) -> Result<Summary> {
        let Parts { mut spool, file_names, options, condition, summary, observer } = self;
        let failure = |path: &Path, cause| Error::Output(io::Error::other(format!("{}: {cause}", path.display())));
        std::fs::create_dir_all(folder).map_err(|cause| failure(folder, cause))?;
        for (key, name) in (0..).zip(&file_names) {
            let path = folder.join(name);
            // An ordinary file, since a temporary one would be private to its owner.
            let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
            let (file, temporary) = file.map_err(|cause| failure(&path, cause))?.into_parts();
            let mut out = BufWriter::new(file);
            let written = Sink::new(&mut out, &options).and_then(|mut sink| {
                let add = encoder(&options, &condition);
                fold_packed(|send| spool.read(key..=key, 0, usize::MAX, send), observer, add, |run| sink.take(run))?;
                sink.finish(observer)
            });
            drop(out);
            match written.and_then(|_| temporary.persist(&path).map_err(|failed| Error::Output(failed.error))) {
                Err(Error::Output(cause)) => return Err(failure(&path, cause)),
                outcome => outcome?,
            }
            observer.progress(Progress::of_games(summary.games * (key + 1) / file_names.len() as u64, summary.games));
        }
        Ok(summary)
    }
}

#[derive(Default)]
struct FileNames {
    stems: Vec<String>,
    /// How many values have come to each stem, in lower case.
    uses: HashMap<String, u64>,
}

impl FileNames {
    /// Gives a value a name of its own, and returns its place.
    fn add(&mut self, group: &Group) -> u64 {
        let stem = safe_stem(&group.to_string());
        let uses = self.uses.entry(stem.to_lowercase()).and_modify(|uses| *uses += 1).or_insert(1);
        // No stem has a tilde of its own.
        self.stems.push(if *uses == 1 { stem } else { format!("{stem}~{uses}") });
        self.stems.len() as u64 - 1
    }
}

/// A name that leads nowhere else, is not hidden, and is no option to a command and no device to Windows.
fn safe_stem(value: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || " ,.-+=#'()".contains(c) { c } else { '_' };
    let text: String = value.chars().map(safe).collect();
    let text = text.trim_start_matches([' ', '.', '-']);
    let stem = text[..text.floor_char_boundary(NAME_BYTES)].trim_end_matches([' ', '.']);
    let head = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = matches!(head.trim_end_matches(char::is_numeric), "COM" | "LPT");
    match stem {
        _ if !stem.contains(char::is_alphanumeric) => Group::Unknown.to_string(),
        _ if is_port || matches!(&*head, "CON" | "PRN" | "AUX" | "NUL") => format!("_{stem}"),
        _ => stem.to_owned(),
    }
}

#[test]
fn any_value_gets_a_safe_name_of_its_own() {
    let long = "é".repeat(200);
    #[rustfmt::skip]
    let cases = [
        ("Réti, Richard", "Réti, Richard"), ("../../x", "_.._x"), ("C:\\x\n", "C__x_"), ("1/2-1/2", "1_2-1_2"),
        ("*", "unknown"), ("..", "unknown~2"), ("-rf", "rf"), ("Tal, M.", "Tal, M"), ("con", "_con"),
        ("COM1.x", "_COM1.x"), ("Bxc3", "Bxc3"), ("bxc3", "bxc3~2"), ("bxc3~2", "bxc3_2"), (&long, &long[..NAME_BYTES]),
    ];
    let mut names = FileNames::default();
    for (value, stem) in cases {
        let place = names.add(&Group::Text(value.to_owned()));
        assert_eq!(names.stems[place as usize], stem);
    }
}
