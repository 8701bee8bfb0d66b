//! A search takes everyone whom a name fits, but a score must be one person's.

use crate::Result;
use crate::query::Filter;
use crate::store::Database;

impl Database {
    /// The filter in which each name stands for the one person whom [`Database::find_person`] finds. A wildcard and an
    /// exact spelling stay as they are.
    ///
    /// # Errors
    /// [`Error::AmbiguousName`](crate::Error::AmbiguousName) if a name fits several people.
    pub fn one_person_each(&self, filter: &Filter) -> Result<Filter> {
        let mut filter = filter.clone();
        for query in filter.names_mut().filter(|query| query.means_one_person()) {
            if let Some(person) = self.find_person(query, None)? {
                *query = query.narrowed(person);
            }
        }
        Ok(filter)
    }
}
