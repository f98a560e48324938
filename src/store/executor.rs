//! The threads that hold the connections.
//!
//! On SQLite one writer commits whatever has queued up as one transaction, each job in its own
//! savepoint, so many jobs share one sync. On PostgreSQL each job is a transaction of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::{Conn, Database, Error, Result, migrate};

const QUEUE_LENGTH: usize = 8_192;
const SQLITE_BATCH: usize = 256;
const READERS: usize = 4;
const POSTGRES_WRITERS: usize = 8;

#[derive(Clone)]
pub struct Store {
    writes: mpsc::Sender<Box<dyn Job>>,
    reads: mpsc::Sender<Box<dyn Job>>,
    /// A heartbeat must not wait behind a crowd of other writes.
    ahead: mpsc::Sender<Box<dyn Job>>,
    pub database: Database,
}

impl Store {
    /// Creates and migrates the database as needed.
    pub async fn open(database: Database) -> Result<Self> {
        let is_shared = matches!(database, Database::Postgres(..));
        let (writers, batch) = if is_shared { (POSTGRES_WRITERS, 1) } else { (1, SQLITE_BATCH) };
        let writes = start_workers(&database, writers, batch, Worker::write)?;
        let store = Self {
            ahead: if is_shared { start_workers(&database, 1, 1, Worker::write)? } else { writes.clone() },
            reads: start_workers(&database, READERS, 1, Worker::read)?,
            writes,
            database,
        };
        store.write(migrate::run).await?;
        Ok(store)
    }

    /// Whether other nodes may be using this database.
    pub fn is_shared(&self) -> bool {
        matches!(self.database, Database::Postgres(..))
    }

    /// Whether new work should be turned away, so that what is under way can finish.
    pub fn is_backed_up(&self) -> bool {
        self.writes.capacity() < QUEUE_LENGTH / 2
    }

    pub async fn write_ahead<T: Send + 'static>(&self, work: impl FnOnce(&mut Conn) -> Result<T> + Send + 'static) -> Result<T> {
        submit(&self.ahead, work).await
    }

    /// Runs `work` atomically, and returns once it is on disk.
    pub async fn write<T: Send + 'static>(&self, work: impl FnOnce(&mut Conn) -> Result<T> + Send + 'static) -> Result<T> {
        self.try_write(work).await
    }

    /// As [`Self::write`], for work with errors of its own. Any error undoes the work.
    pub async fn try_write<T, E>(&self, work: impl FnOnce(&mut Conn) -> Result<T, E> + Send + 'static) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        submit(&self.writes, work).await
    }

    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&mut Conn) -> Result<T> + Send + 'static) -> Result<T> {
        submit(&self.reads, work).await
    }
}

async fn submit<T, E>(
    queue: &mpsc::Sender<Box<dyn Job>>,
    work: impl FnOnce(&mut Conn) -> Result<T, E> + Send + 'static,
) -> Result<T, E>
where
    T: Send + 'static,
    E: From<Error> + Send + 'static,
{
    let (caller, answer) = oneshot::channel();
    // A job that is dropped here or that panics leaves the caller without an answer.
    let _ = queue.send(Box::new(Call { work: Some(work), result: None, caller })).await;
    answer.await.unwrap_or_else(|_| Err(Error::Unavailable("the job was abandoned".to_owned()).into()))
}

trait Job: Send {
    /// Returns whether to keep its changes.
    fn run(&mut self, c: &mut Conn) -> bool;
    fn answer(self: Box<Self>, failure: Option<Error>);
}

struct Call<F, T, E> {
    work: Option<F>,
    result: Option<Result<T, E>>,
    caller: oneshot::Sender<Result<T, E>>,
}

impl<F: FnOnce(&mut Conn) -> Result<T, E> + Send, T: Send, E: From<Error> + Send> Job for Call<F, T, E> {
    fn run(&mut self, c: &mut Conn) -> bool {
        self.result = self.work.take().and_then(|work| catch_unwind(AssertUnwindSafe(|| work(c))).ok());
        matches!(self.result, Some(Ok(_)))
    }

    fn answer(self: Box<Self>, failure: Option<Error>) {
        if let Some(result) = failure.map(|error| Err(error.into())).or(self.result) {
            let _ = self.caller.send(result);
        }
    }
}

type Method = fn(&mut Worker, &mut [Box<dyn Job>]) -> Result<()>;

fn start_workers(database: &Database, count: usize, batch: usize, method: Method) -> Result<mpsc::Sender<Box<dyn Job>>> {
    let (sender, receiver) = mpsc::channel::<Box<dyn Job>>(QUEUE_LENGTH);
    let receiver = Arc::new(Mutex::new(receiver));
    for _ in 0..count {
        let (receiver, runtime) = (receiver.clone(), Handle::current());
        let mut worker = Worker { database: database.clone(), conn: None };
        let serve = move || {
            let _entered = runtime.enter();
            let mut jobs = Vec::new();
            while receiver.lock().blocking_recv_many(&mut jobs, batch) > 0 {
                let failure = method(&mut worker, &mut jobs).err().map(|error| match error {
                    Error::Unavailable(cause) => cause,
                    other => other.to_string(),
                });
                jobs.drain(..).for_each(|job| job.answer(failure.clone().map(Error::Unavailable)));
            }
        };
        std::thread::Builder::new()
            .name("store".to_owned())
            .spawn(serve)
            .map_err(|error| Error::Unavailable(error.to_string()))?;
    }
    Ok(sender)
}

/// Its connection is put back only after clean work, so a broken one is replaced.
struct Worker {
    database: Database,
    conn: Option<Conn>,
}

impl Worker {
    fn write(&mut self, jobs: &mut [Box<dyn Job>]) -> Result<()> {
        let mut conn = self.begin()?;
        let mut keep = true;
        if let [job] = jobs {
            keep = job.run(&mut conn);
        } else {
            for job in jobs {
                conn.begin()?;
                let succeeded = job.run(&mut conn);
                conn.end(succeeded)?;
            }
        }
        conn.end(keep)?;
        self.conn = Some(conn);
        Ok(())
    }

    fn read(&mut self, jobs: &mut [Box<dyn Job>]) -> Result<()> {
        let mut conn = self.conn.take().map_or_else(|| self.database.connect_to_read(), Ok)?;
        let failures = jobs.iter_mut().map(|job| job.run(&mut conn)).filter(|succeeded| !succeeded).count();
        self.conn = (failures == 0).then_some(conn);
        Ok(())
    }

    /// A connection in a transaction: the last one, or else a new one.
    fn begin(&mut self) -> Result<Conn> {
        if let Some(mut conn) = self.conn.take()
            && conn.begin().is_ok()
        {
            return Ok(conn);
        }
        let mut conn = self.database.connect()?;
        conn.begin()?;
        Ok(conn)
    }
}
