//! What is wrong with a CQL query, and where.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// Why a query was refused, or is warned of.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CqlProblem {
    /// The text does not follow the grammar, or a value has the wrong type.
    #[error("{0}")]
    Syntax(String),
    /// A word is neither a filter, a piece designator nor a variable.
    #[error("`{word}` is no filter, piece or variable")]
    #[non_exhaustive]
    UnknownWord {
        /// As it was written.
        word: String,
        /// The known word that is most like it.
        near: Option<String>,
    },
    /// This part of CQL is not implemented.
    #[error("`{0}` is a part of CQL that is not supported")]
    Unsupported(String),
    /// The query is past a limit.
    #[error("the query is too large: the limit is {limit} {what}")]
    #[non_exhaustive]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// Running the query on one game took more than the limit.
    #[error("the query takes more than {0} steps in one game: it nests too many loops or repeats")]
    TooManySteps(usize),
    /// The query runs, but is unlikely to do what was meant.
    #[error("{0}")]
    Doubtful(&'static str),
}

/// A problem at a place in a query. It displays as the line with that place marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CqlError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    problem: CqlProblem,
    span: Range<usize>,
    advice: String,
    query: String,
    file: Option<String>,
}

impl CqlError {
    pub(crate) fn new(query: &str, span: Range<usize>, problem: CqlProblem) -> CqlError {
        let advice = match &problem {
            CqlProblem::UnknownWord { near: Some(near), .. } => format!("did you mean `{near}`?"),
            _ => String::new(),
        };
        CqlError(Box::new(Details { problem, span, advice, query: query.to_owned(), file: None }))
    }

    pub(crate) fn advise(mut self, advice: impl Into<String>) -> CqlError {
        self.0.advice = advice.into();
        self
    }

    pub(crate) fn in_file(mut self, name: String) -> CqlError {
        self.0.file = Some(name);
        self
    }

    /// What is wrong.
    pub fn problem(&self) -> &CqlProblem {
        &self.0.problem
    }

    /// The bytes of the query that it concerns.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }
}

impl fmt::Display for CqlError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { problem, span, advice, query, file } = &*self.0;
        if query.is_empty() {
            return write!(f, "{}{problem}", file.as_ref().map(|name| format!("{name}: ")).unwrap_or_default());
        }
        let mark = AnnotationKind::Primary.span(span.clone()).label(Some(advice).filter(|advice| !advice.is_empty()));
        let title = Level::ERROR.no_name().primary_title(problem.to_string());
        let snippet = Snippet::source(query).path(file.as_ref()).annotation(mark);
        f.write_str(&Renderer::plain().render(&[title.element(snippet)]))
    }
}

impl std::error::Error for CqlError {}
