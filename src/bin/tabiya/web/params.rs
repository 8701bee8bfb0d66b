//! The parameters of a URL.

use axum::extract::Query;
use axum::http::Uri;

use super::Failure;
use super::app::Cost;
use tabiya::query::FILTERS;
use tabiya::{Filter, Move, Notation, Position, SearchOptions, Sort, Variant};

type Result<T> = std::result::Result<T, Failure>;

/// The filters that an index or a stored column answers. Any other may have to replay every game.
#[rustfmt::skip]
const QUICK_FILTERS: [&str; 22] = [
    "fen", "moves", "player", "white", "black", "opponent", "colour", "event", "site", "source", "id", "since", "until",
    "result", "min-elo", "max-elo", "speed", "min-moves", "max-moves", "eco", "opening", "variant",
];

/// A route takes out the parameters that are its own. What is left is filters, or a mistake.
pub(super) struct Params(Vec<(String, String)>);

impl Params {
    pub(super) fn of(uri: &Uri) -> Result<Params> {
        Ok(Params(Query::try_from_uri(uri).map_err(|cause| Failure::bad_request(cause.body_text()))?.0))
    }

    /// Like a flag, a parameter may be given only once.
    pub(super) fn take(&mut self, name: &str) -> Result<Option<String>> {
        let mut values: Vec<_> = self.0.extract_if(.., |(given, _)| given == name).collect();
        if values.len() > 1 {
            return Err(Failure::bad_request(format!("{name} may be given only once")));
        }
        Ok(values.pop().map(|(_, value)| value))
    }

    /// The values of some parameters, which stay.
    pub(super) fn values(&self, names: &[&str]) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value.as_str())
    }

    fn parsed<T>(&mut self, name: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let read =
            |value: String| parse(&value).ok_or_else(|| Failure::bad_request(format!("{name} {value:?}: {wanted}")));
        self.take(name)?.map(read).transpose()
    }

    pub(super) fn number(&mut self, name: &str, default: usize, most: usize) -> Result<usize> {
        let bound = if most == usize::MAX { String::new() } else { format!(" from 0 to {most}") };
        let within = |text: &str| text.parse().ok().filter(|&number| number <= most);
        Ok(self.parsed(name, &format!("give a whole number{bound}"), within)?.unwrap_or(default))
    }

    pub(super) fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let find = |text: &str| choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, it)| it);
        self.parsed(name, &format!("choose from {}", names.join(", ")), find)
    }

    pub(super) fn switch(&mut self, name: &str) -> Result<Option<bool>> {
        self.choice(name, &[("true", true), ("false", false), ("1", true), ("0", false)])
    }

    /// The notation to write moves in.
    pub(super) fn notation(&mut self) -> Result<Notation> {
        Ok(self.choice("to", Notation::NAMES)?.unwrap_or_default())
    }

    /// Takes some of the filters, and leaves the rest.
    pub(super) fn filter_of(&mut self, names: &[&str]) -> Result<Filter> {
        Params(self.0.extract_if(.., |(name, _)| names.contains(&name.as_str())).collect()).filter()
    }

    /// Takes the parameters that name a position. The function gives its start and its moves, and may be slow.
    pub(super) fn line(&mut self) -> Result<impl FnOnce() -> Result<(Position, Vec<Move>)> + use<>> {
        let variant = self.choice("variant", &Variant::ALL.map(|variant| (variant.name(), variant)))?;
        let filter = self.filter_of(&["fen", "moves", "opening"])?;
        let filter = variant.iter().try_fold(filter, |filter, variant| filter.with("variant", variant.name()))?;
        let start = Position::start(variant.unwrap_or_default());
        Ok(move || Ok(filter.opening_as_position()?.line()?.unwrap_or((start, Vec::new()))))
    }

    /// Takes `sort` and `reverse`.
    pub(super) fn order(&mut self) -> Result<SearchOptions> {
        let mut options = SearchOptions::default();
        options.sort = self.choice("sort", &Sort::NAMES)?.unwrap_or_default();
        options.reverse = self.switch("reverse")?.unwrap_or(false);
        Ok(options)
    }

    /// What a search costs under these filters.
    pub(super) fn cost(&self) -> Cost {
        let mut slow = FILTERS.iter().filter(|spec| !QUICK_FILTERS.contains(&spec.name));
        let is_given = |wanted: &str| self.0.iter().any(|(name, _)| name == wanted);
        if slow.any(|spec| is_given(spec.name) || spec.alias().is_some_and(is_given)) {
            Cost::Slow
        } else {
            Cost::Quick
        }
    }

    pub(super) fn filter(self) -> Result<Filter> {
        Ok(self.0.iter().try_fold(Filter::default(), |filter, (name, value)| filter.with(name, value))?)
    }

    /// Fails if any is left.
    pub(super) fn finish(self) -> Result<()> {
        self.0
            .first()
            .map_or(Ok(()), |(name, _)| Err(Failure::bad_request(format!("this route has no parameter {name:?}"))))
    }
}
