//! Parallel work whose results arrive in the order of its input.

use std::sync::mpsc;
use std::thread;

use crate::{Error, Result};

/// How many items may be under way when nothing else bounds it.
pub(crate) fn default_depth() -> usize {
    4 * rayon::current_num_threads()
}

/// Runs three stages at once: `produce` on a thread of its own, `work` on a pool, and `consume`
/// on the calling thread. At most `depth` items are between the first stage and the last.
///
/// Items sent before `produce` fails are still consumed. When `consume` fails, sending fails.
pub(crate) fn ordered<T: Send, U: Send, R: Send>(
    depth: usize,
    produce: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<R> + Send,
    work: impl Fn(T) -> U + Sync,
    mut consume: impl FnMut(U) -> Result<()>,
) -> Result<R> {
    // A pool of our own: the caller may itself be on rayon's, and it blocks here.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads())
        .build()
        .map_err(|cause| Error::Invalid(format!("cannot start threads: {cause}")))?;
    let (queue, results) = mpsc::sync_channel::<mpsc::Receiver<U>>(depth.max(1));
    thread::scope(|threads| {
        let (pool, work) = (&pool, &work);
        let producer = threads.spawn(move || {
            pool.in_place_scope_fifo(move |tasks| {
                produce(&mut |item| {
                    let (done, result) = mpsc::sync_channel(1);
                    queue.send(result).map_err(|_| Error::Cancelled)?;
                    tasks.spawn_fifo(move |_| drop(done.send(work(item))));
                    Ok(())
                })
            })
        });
        // A missing result means that `work` panicked, which joining the producer passes on.
        let consumed = results.into_iter().map_while(|result| result.recv().ok()).try_for_each(&mut consume);
        let produced = producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        consumed.and(produced)
    })
}

/// [`ordered`] over items that are at hand, with work that can fail. One item needs no threads.
pub(crate) fn map_ordered<T: Send, U: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Result<U> + Sync,
    mut consume: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    if items.len() <= 1 {
        return items.into_iter().try_for_each(|item| consume(work(item)?));
    }
    ordered(default_depth(), |send| items.into_iter().try_for_each(send), work, |result| consume(result?))
}
