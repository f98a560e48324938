//! Work that is kept off the path to a reply. Each chore has a loop of its own, so that a long one holds up no other.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;

use super::dispatch::report;
use super::{Gateway, calls, catalog, closing, erasure, routing, schedule, search, usage};
use crate::store::{self, Result};

const OFTEN: Duration = Duration::from_millis(500);

pub(super) fn start(gateway: &Arc<Gateway>) -> [JoinHandle<()>; 9] {
    [
        every(gateway, OFTEN, |it| async move { usage::catch_up(&it, None).await }),
        every(gateway, OFTEN, |it| async move { search::catch_up(&it).await }),
        every(gateway, OFTEN, calls::wake_due),
        every(gateway, OFTEN, catalog::prepare_crews),
        every(gateway, OFTEN, routing::keep_learning),
        every(gateway, OFTEN, schedule::fire_due),
        every(gateway, Duration::from_mins(1), closing::close_idle),
        every(gateway, Duration::from_mins(10), erasure::erase_expired),
        every(gateway, Duration::from_mins(10), forget_expired),
    ]
}

fn every<F>(gateway: &Arc<Gateway>, period: Duration, chore: fn(Arc<Gateway>) -> F) -> JoinHandle<()>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let gateway = gateway.clone();
    tokio::spawn(async move {
        while !gateway.stopping.is_cancelled() {
            let next = gateway.clock.instant() + period;
            report(chore(gateway.clone()).await);
            gateway.clock.sleep_until(next).await;
        }
    })
}

async fn forget_expired(gateway: Arc<Gateway>) -> Result<()> {
    let (now, sweeps) = (
        gateway.clock.now(),
        [
            store::session::forget_expired,
            store::link::forget_expired,
            store::preview::forget_expired,
            store::throttle::forget_expired,
            store::rate::forget_expired,
        ],
    );
    gateway.store.write(move |c| sweeps.iter().try_for_each(|sweep| sweep(c, now))).await
}
