//! Parallel work whose results arrive in the order of its input.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use crate::{Error, Result};

/// How many items may be under way when nothing else bounds it.
pub(crate) fn default_depth() -> usize {
    4 * rayon::current_num_threads()
}

/// The consumer's hold on the producer, which needs permits for each item.
pub(crate) struct Lead {
    permits: mpsc::Sender<()>,
    /// Permits beyond the usual depth, which are not renewed.
    lent: usize,
    /// Whether the last item went to repay them.
    repays: bool,
}

impl Lead {
    fn grant(&self, count: usize) {
        // A producer that has finished needs none.
        (0..count).for_each(|_| _ = self.permits.send(()));
    }

    /// Lets the other stages get `items` further ahead while the consumer waits for something.
    pub(crate) fn lend(&mut self, items: usize) {
        self.grant(items.saturating_sub(self.lent));
        self.lent = self.lent.max(items);
    }

    /// Every other item repays the loan, so the workers do not stand still while the consumer catches up.
    fn renew(&mut self, count: usize) {
        self.repays = !self.repays;
        let repaid = if self.repays { count.min(self.lent) } else { 0 };
        self.lent -= repaid;
        self.grant(count - repaid);
    }
}

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Worker threads, as many as the caller's rayon pool has.
///
/// That pool itself will not do: all its threads may be waiting for the very job that needs them.
#[derive(Clone)]
pub(crate) struct Pool(Arc<rayon::ThreadPool>);

impl Pool {
    /// The pool that all jobs share. A job that is started from one of its threads gets another, for the same reason.
    pub(crate) fn shared() -> Result<Pool> {
        static POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());
        if IS_WORKER.get() {
            return Pool::dedicated();
        }
        let mut pools = lock(&POOLS);
        match pools.iter().find(|pool| pool.0.current_num_threads() == rayon::current_num_threads()) {
            Some(pool) => Ok(pool.clone()),
            None => Pool::dedicated().inspect(|pool| pools.push(pool.clone())),
        }
    }

    /// A pool for work that waits, as on an engine, and would hold up other jobs.
    pub(crate) fn dedicated() -> Result<Pool> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let pool = builder.start_handler(|_| IS_WORKER.set(true)).build();
        pool.map(|pool| Pool(Arc::new(pool))).map_err(|cause| Error::Threads(cause.to_string()))
    }

    /// [`default_depth`] for this pool.
    pub(crate) fn depth(&self) -> usize {
        4 * self.0.current_num_threads()
    }

    /// Runs three stages at once: `produce` on a thread of its own, `work` on the pool, and `consume`
    /// on the calling thread. At most `depth` items wait between the first stage and the last.
    ///
    /// Items sent before `produce` fails are still consumed. When `consume` fails, sending fails.
    pub(crate) fn ordered<T: Send, U: Send, R: Send>(
        &self,
        depth: usize,
        produce: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<R> + Send,
        work: impl Fn(T) -> U + Sync,
        mut consume: impl FnMut(U) -> Result<()>,
    ) -> Result<R> {
        self.ordered_with_lead(depth, |_| 1, produce, work, |result, _| consume(result))
    }

    /// [`Pool::ordered`], for a consumer that pauses. A queue that was always deep would outgrow the cache.
    /// A large item counts as many as its `weight`.
    pub(crate) fn ordered_with_lead<T: Send, U: Send, R: Send>(
        &self,
        depth: usize,
        weight: impl Fn(&T) -> usize + Send,
        produce: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<R> + Send,
        work: impl Fn(T) -> U + Sync,
        mut consume: impl FnMut(U, &mut Lead) -> Result<()>,
    ) -> Result<R> {
        // The items stay here, so that the threads and channels are compiled once and not for each job.
        let slots = Mutex::new(VecDeque::new());
        let (mut produce, mut produced) = (Some((produce, weight)), None);
        let (slots, work, outcome) = (&slots, &work, &mut produced);
        self.run(
            depth,
            &mut move |submit| {
                *outcome = produce.take().map(|(produce, weight)| {
                    produce(&mut |item| {
                        let slot = Arc::new(Mutex::new(None));
                        lock(slots).push_back(Arc::clone(&slot));
                        submit(weight(&item), Box::new(move || *lock(&slot) = Some(work(item))))
                    })
                });
            },
            &mut |lead| {
                let result = lock(slots).pop_front().and_then(|slot| lock(&slot).take());
                result.map_or(Ok(()), |result| consume(result, lead))
            },
        )?;
        produced.unwrap_or(Err(Error::Cancelled))
    }

    /// Calls `consume` once for each task that `produce` submits, in order, when that task is done.
    fn run<'a>(
        &self,
        depth: usize,
        produce: &mut (dyn FnMut(&mut Submit<'_, 'a>) + Send),
        consume: &mut dyn FnMut(&mut Lead) -> Result<()>,
    ) -> Result<()> {
        let (queue, results) = mpsc::channel::<(mpsc::Receiver<()>, usize)>();
        let (permits, granted) = mpsc::channel();
        thread::scope(|threads| {
            let mut lead = Lead { permits, lent: 0, repays: false };
            lead.grant(depth + 1);
            let producer = threads.spawn(move || {
                // A place for each item that waits for a worker, so a loan is used only as fast as work is done.
                let (wait, waiting) = mpsc::sync_channel(depth + 1);
                let waiting = &Mutex::new(waiting);
                self.0.in_place_scope_fifo(move |tasks| {
                    produce(&mut |weight, task| {
                        let take = |count| (0..count).try_for_each(|_| granted.recv()).map_err(|_| Error::Cancelled);
                        // An item may need more permits than there are. The next one then waits for the rest.
                        let permits = weight.max(1);
                        let first = permits.min(depth + 1);
                        take(first)?;
                        let (done, result) = mpsc::sync_channel(1);
                        queue.send((result, permits)).map_err(|_| Error::Cancelled)?;
                        wait.send(()).map_err(|_| Error::Cancelled)?;
                        tasks.spawn_fifo(move |_| {
                            _ = lock(waiting).recv();
                            task();
                            _ = done.send(());
                        });
                        take(permits - first)
                    });
                });
            });
            // A task that never says that it is done has panicked, which joining the producer passes on.
            let mut results = results.into_iter().map_while(|(done, permits)| done.recv().ok().map(|()| permits));
            let consumed = results.try_for_each(|permits| consume(&mut lead).map(|()| lead.renew(permits)));
            drop((results, lead));
            producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            consumed
        })
    }
}

/// Takes an item's weight and the work on it.
type Submit<'s, 'a> = dyn FnMut(usize, Box<dyn FnOnce() + Send + 'a>) -> Result<()> + 's;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// [`Pool::ordered`] on the shared pool.
pub(crate) fn ordered<T: Send, U: Send, R: Send>(
    depth: usize,
    produce: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<R> + Send,
    work: impl Fn(T) -> U + Sync,
    consume: impl FnMut(U) -> Result<()>,
) -> Result<R> {
    Pool::shared()?.ordered(depth, produce, work, consume)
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

#[test]
fn the_weight_under_way_stays_within_the_depth_and_what_is_lent() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    let weights: Vec<usize> = (0..300).map(|index| [1, 1, 3, 1, 50][index % 5]).collect();
    for lent in [0, 6] {
        let (under_way, mut seen) = (AtomicUsize::new(0), Vec::new());
        let work = |weight: usize| (weight, under_way.fetch_add(weight.min(5), SeqCst) + weight.min(5));
        let consume = |(weight, total): (usize, usize), lead: &mut Lead| {
            assert!(total <= 5 + lent, "{total}");
            seen.push(weight);
            lead.lend(lent);
            under_way.fetch_sub(weight.min(5), SeqCst);
            Ok(())
        };
        Pool::shared()
            .unwrap()
            .ordered_with_lead(4, |&weight| weight, |send| weights.iter().copied().try_for_each(send), work, consume)
            .unwrap();
        assert_eq!(seen, weights);
    }
}

#[test]
fn a_loan_lets_in_no_second_item_that_outweighs_it() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    let (sent, mut consumed) = (AtomicUsize::new(0), 0);
    let produce = |send: &mut dyn FnMut(()) -> Result<()>| {
        (0..20).try_for_each(|_| send(()).map(|()| _ = sent.fetch_add(1, SeqCst)))
    };
    let consume = |(), lead: &mut Lead| {
        lead.lend(30);
        thread::sleep(std::time::Duration::from_millis(1));
        assert!(sent.load(SeqCst) <= consumed, "{sent:?} sent, {consumed} consumed");
        consumed += 1;
        Ok(())
    };
    Pool::shared().unwrap().ordered_with_lead(4, |()| 50, produce, |()| (), consume).unwrap();
    assert_eq!(consumed, 20);
}

#[test]
fn a_loan_does_not_lengthen_the_queue_for_the_workers() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    let (begun, mut consumed) = (AtomicUsize::new(0), 0);
    let produce = |send: &mut dyn FnMut(()) -> Result<()>| {
        (1..=400).try_fold(0, |longest, sent| send(()).map(|()| (sent - begun.load(SeqCst)).max(longest)))
    };
    let work = |()| {
        begun.fetch_add(1, SeqCst);
        thread::sleep(std::time::Duration::from_micros(50));
    };
    let consume = |(), lead: &mut Lead| {
        lead.lend(1000);
        consumed += 1;
        Ok(())
    };
    // Each worker may have taken an item and not yet counted it.
    let longest = Pool::shared().unwrap().ordered_with_lead(4, |()| 1, produce, work, consume).unwrap();
    assert!(longest <= 5 + rayon::current_num_threads(), "{longest}");
    assert_eq!(consumed, 400);
}

#[test]
fn a_job_within_a_job_finishes_on_one_thread() {
    let sum = |work: &(dyn Fn(u32) -> Result<u32> + Sync)| {
        let mut sum = 0;
        let add = |value| {
            sum += value;
            Ok(())
        };
        map_ordered(vec![1, 2, 3], work, add).map(|()| sum)
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        assert_eq!(Pool::shared().unwrap().0.current_num_threads(), 1);
        assert!(Arc::ptr_eq(&Pool::shared().unwrap().0, &Pool::shared().unwrap().0));
        assert_eq!(sum(&|outer| sum(&|inner| Ok(outer * inner))).unwrap(), 36);
    });
}
