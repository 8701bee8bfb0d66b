//! Runs the work of requests on threads that may block, a bounded number at a time.

use std::sync::{Arc, Weak};

use axum::http::StatusCode;
use tokio::sync::Semaphore;

use super::Failure;
use super::route::Answer;
use tabiya::{Observer, check_cancelled};

pub(super) type Job = Box<dyn FnOnce(&dyn Observer) -> Answer + Send>;

/// Tells a job that its client has left, which is when the request's future drops the `Arc`.
struct Client(Weak<()>);

impl Observer for Client {
    fn cancelled(&self) -> bool {
        self.0.strong_count() == 0
    }
}

/// Jobs of one kind. Each kind has its own queue, so that slow jobs never keep quick ones waiting.
pub(super) struct Queue {
    running: Arc<Semaphore>,
    /// Jobs that are running or waiting.
    admitted: Arc<Semaphore>,
}

impl Queue {
    pub(super) fn new(running: usize, waiting: usize) -> Queue {
        Queue { running: Semaphore::new(running).into(), admitted: Semaphore::new(running + waiting).into() }
    }

    /// Waits for a turn and runs the job, or fails with 503 if the queue is full.
    ///
    /// The server drops this future when the connection closes, and the job's observer then asks it to stop.
    pub(super) async fn run(&self, job: Job) -> Answer {
        let place = Arc::clone(&self.admitted).try_acquire_owned().map_err(|_| Failure::overloaded())?;
        let turn = Arc::clone(&self.running).acquire_owned().await;
        let connected = Arc::new(());
        let client = Client(Arc::downgrade(&connected));
        let outcome = tokio::task::spawn_blocking(move || {
            // A cancelled job counts until it has stopped.
            let _permits = (place, turn);
            check_cancelled(&client)?;
            job(&client)
        });
        outcome.await.map_err(|panic| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()))?
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use axum::response::IntoResponse;
    use tokio::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_and_a_job_whose_client_leaves_makes_room() {
        let (queue, (tell, mut told)) = (Arc::new(Queue::new(1, 1)), mpsc::channel(2));
        let endless = |name: &'static str| {
            let (queue, tell) = (Arc::clone(&queue), tell.clone());
            let job = move |observer: &dyn Observer| {
                tell.blocking_send(name).unwrap();
                while !observer.cancelled() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Ok(().into_response())
            };
            tokio::spawn(async move { queue.run(Box::new(job)).await })
        };
        let (first, second) = (endless("first"), endless("second"));
        assert_eq!(told.recv().await, Some("first"));
        let refusal = queue.run(Box::new(|_| Ok(().into_response()))).await.unwrap_err();
        assert_eq!(refusal.into_response().status(), StatusCode::SERVICE_UNAVAILABLE);
        assert!(told.is_empty());
        first.abort();
        assert_eq!(told.recv().await, Some("second"));
        second.abort();
    }
}
