//! Arguments that several commands share.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::reporter::{Reporter, say};
use super::table::count;
use super::usage;
use tabiya::Database;
use tabiya::cql::Cql;
use tabiya::formats::read::Input;
use tabiya::notation::{Notation, ReadOptions};
use tabiya::query::{FILTERS, Filter, FilterSpec, NameMatch, SearchOptions, Selection, Sort, Summary};

/// Parses one of some names, which `--help` and the shell's completion then list.
pub(super) fn named<T: Copy + Send + Sync + 'static>(
    names: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let find =
        |name: String| names.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or("unknown name");
    PossibleValuesParser::new(names.iter().map(|(name, _)| name)).try_map(find)
}

/// How games are read.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct ReadArgs {
    /// The notation of the moves [default: detected]
    #[arg(long, value_name = "NOTATION", value_parser = named(Notation::NAMES))]
    from: Option<Notation>,
    /// The text's encoding, such as windows-1251 [default: detected for each game]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Do not fix misprints in descriptive notation; set those games aside
    #[arg(long)]
    no_repair: bool,
    /// Exit with status 1 if any game is set aside
    #[arg(long)]
    strict: bool,
    /// Print every warning, not just the first few of each kind
    #[arg(long, short)]
    verbose: bool,
}

impl ReadArgs {
    pub(super) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.notation, options.encoding, options.repair) = (self.from, self.encoding.clone(), !self.no_repair);
        options
    }

    pub(super) fn reporter(&self) -> Reporter {
        Reporter::new().verbose(self.verbose)
    }

    /// Fails under `--strict` if any game was set aside.
    pub(super) fn check_strict(&self, rejected: u64) -> anyhow::Result<()> {
        anyhow::ensure!(!self.strict || rejected == 0, "{} set aside, and --strict was given", count(rejected, "game"));
        Ok(())
    }

    /// Fails if a source did, or as `check_strict` does. Call it once the output is finished.
    pub(super) fn conclude(&self, summary: Summary) -> anyhow::Result<()> {
        let rejected = summary.rejected;
        summary.check()?;
        self.check_strict(rejected)
    }
}

/// `--sort` and `--reverse`.
#[derive(clap::Args)]
pub(super) struct OrderArgs {
    /// The order: as stored or as --id or a CQL sort has them, or the latest, strongest or longest first
    #[arg(long, value_name = "ORDER", default_value = "id", value_parser = named(&Sort::NAMES))]
    sort: Sort,
    /// Turn the order round
    #[arg(long)]
    reverse: bool,
}

impl OrderArgs {
    /// A limit of 0 is none.
    pub(super) fn options(&self, limit: Option<usize>) -> SearchOptions {
        let mut options = SearchOptions::default();
        (options.sort, options.reverse, options.limit) = (self.sort, self.reverse, limit.filter(|&limit| limit > 0));
        options
    }
}

/// `--reference`, for the commands that read books.
#[derive(clap::Args)]
pub(super) struct ReferenceArg {
    /// A database in which to find the games of a book, to fill their gaps and name their players
    #[arg(long, value_name = "DB", conflicts_with = "no_repair")]
    reference: Option<PathBuf>,
}

impl ReferenceArg {
    /// Runs a job that reads with the options, and fails afterwards if the reference could not be read.
    pub(super) fn with(
        &self,
        mut options: ReadOptions,
        job: impl FnOnce(ReadOptions) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let reference = self.reference.as_ref().map(tabiya::ReferenceDatabase::open).transpose()?;
        options.reference = reference.clone().map(|reference| reference as _);
        job(options)?;
        Ok(reference.map_or(Ok(()), |reference| reference.check())?)
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.reference.as_deref()
    }
}

/// `--to`.
#[derive(clap::Args)]
pub(super) struct NotationArg {
    /// The notation to write moves in
    #[arg(long, value_name = "NOTATION", default_value = "san", value_parser = named(Notation::NAMES))]
    pub to: Notation,
}

/// Files, with `-` for stdin, which is also the default unless it is a terminal.
pub(super) fn inputs(paths: &[PathBuf], stdin_name: Option<&str>) -> anyhow::Result<Vec<Input>> {
    let stdin = || Input::stdin(stdin_name);
    match paths {
        [] if std::io::stdin().is_terminal() => Err(usage("name a file to read, or - to type or paste the games")),
        [] => Ok(vec![stdin()]),
        _ => Ok(paths.iter().map(|path| if path == Path::new("-") { stdin() } else { path.into() }).collect()),
    }
}

/// The filters, made from the library's own list of them.
pub(super) struct FilterArgs(Vec<(&'static str, String)>);

/// No filter of the library's opens a file, since those also come from a URL.
const CQL_FILE: &str = "cql-file";

/// A filter's id among a command's arguments must not be that of one of the command's own.
fn id(spec: &FilterSpec) -> &'static str {
    spec.help
}

impl FilterArgs {
    pub(super) fn filter(&self) -> tabiya::Result<Filter> {
        let filter = self.0.iter().try_fold(Filter::default(), |filter, (name, value)| match *name {
            CQL_FILE => Ok(filter.with_query(Cql::from_file(Path::new(value))?)),
            _ => filter.with(name, value),
        })?;
        filter.queries().flat_map(Cql::warnings).for_each(|warning| say("warning", &warning.to_string()));
        if filter.queries().next().is_some() && self.has("variations") {
            say(
                "warning",
                "--variations does not apply to --cql, --cql-file or --motif, which search only the mainline",
            );
        }
        Ok(filter)
    }

    pub(super) fn has(&self, wanted: &str) -> bool {
        self.0.iter().any(|(name, _)| *name == wanted)
    }

    /// Each filter that was given, and its value.
    pub(super) fn given(&self) -> &[(&'static str, String)] {
        &self.0
    }
}

impl clap::Args for FilterArgs {
    fn augment_args(command: Command) -> Command {
        FILTERS.iter().fold(command, |command, spec| {
            let arg = Arg::new(id(spec)).long(spec.name).aliases(spec.alias()).help(spec.help).help_heading("Filters");
            let arg = match spec.value {
                None => arg.action(ArgAction::SetTrue),
                Some(value) if spec.repeats() => arg.value_name(value).action(ArgAction::Append),
                Some(value) => arg.value_name(value),
            };
            match spec.name {
                // A query may start with the move filter `--`.
                "cql" => command.arg(arg.allow_hyphen_values(true)).arg(
                    Arg::new(CQL_FILE)
                        .long(CQL_FILE)
                        .value_name("FILE")
                        .action(ArgAction::Append)
                        .help("A CQL query in a file; may be repeated")
                        .help_heading("Filters"),
                ),
                "motif" => command.arg(
                    arg.value_parser(super::motifs::name_or_list).help(format!("{}; `list` lists them", spec.help)),
                ),
                _ => command.arg(arg),
            }
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        FilterArgs::augment_args(command)
    }
}

impl clap::FromArgMatches for FilterArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<FilterArgs, clap::Error> {
        let given = FILTERS.iter().flat_map(|spec| {
            let values: Vec<_> = match spec.value {
                Some(_) => matches.get_many::<String>(id(spec)).into_iter().flatten().cloned().collect(),
                None => matches.get_flag(id(spec)).then(|| "true".to_owned()).into_iter().collect(),
            };
            values.into_iter().map(|value| (spec.name, value))
        });
        let files = matches.get_many::<String>(CQL_FILE).into_iter().flatten().map(|path| (CQL_FILE, path.clone()));
        Ok(FilterArgs(given.chain(files).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        FilterArgs::from_arg_matches(matches).map(|filters| *self = filters)
    }
}

/// Binds a filter to a database, and says on stderr what its names were taken to mean.
pub(super) fn select<'a>(
    database: &'a Database,
    filter: &'a Filter,
    reporter: &'a Reporter,
) -> tabiya::Result<Selection<'a>> {
    Selection::new(database, filter, reporter).inspect(|selection| explain_names(selection.names(), reporter))
}

/// Says on stderr what the names in a filter were taken to mean.
pub(super) fn explain_names(names: &[NameMatch], reporter: &Reporter) {
    const SHOWN: usize = 8;
    for NameMatch { asked, spellings, suggestions, namesakes } in names {
        let more =
            if spellings.len() > SHOWN { format!(" and {} more", spellings.len() - SHOWN) } else { String::new() };
        match (&spellings[..], &suggestions[..]) {
            ([only], _) if only == asked => {}
            ([], []) => reporter.note(&format!("no player fits {asked:?}")),
            ([], near) => reporter.note(&format!("no player fits {asked:?}; the nearest are: {}", near.join(" | "))),
            (names, _) => {
                reporter.note(&format!("{asked:?} matches: {}{more}", names[..names.len().min(SHOWN)].join(" | ")))
            }
        }
        if !spellings.is_empty() && !suggestions.is_empty() {
            let others = suggestions[..suggestions.len().min(SHOWN)].join(" | ");
            reporter.note(&format!("not counted, but may be {asked:?} too: {others}"));
        }
        if !namesakes.is_empty() {
            let others: Vec<_> = namesakes.iter().take(SHOWN).map(ToString::to_string).collect();
            reporter.note(&format!("{asked:?} is taken to be one person, and not {}", others.join(" | ")));
        }
    }
}
