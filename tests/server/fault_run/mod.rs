//! Three nodes and all six channels under random faults. `docs/reliability.md` has the method and its variables.

mod customers;
mod faults;
mod staff;
mod verdict;
mod world;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use self::customers::{Front, MESSAGES_EACH};
use self::faults::Fleet;
use self::world::World;
use crate::support::cluster::Cluster;
use crate::support::prelude::*;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

#[tokio::test]
#[ignore = "needs PostgreSQL's programs"]
async fn nothing_is_lost_whatever_dies() {
    let (seed, customers) = (setting("FAULT_SEED", 1), setting("FAULT_MESSAGES", 1_200) / MESSAGES_EACH);
    let (at_once, fault_every) = (setting("FAULT_CUSTOMERS", 30), setting("FAULT_EVERY_MS", 3_000));
    let cluster = Cluster::new("");
    let mut app = TestApp::start_in(Home::on(Some(&cluster.url)).await, &team(&[], ""), &[]).await;
    app.stop().await;
    let world = World::start(&app, seed).await;
    let (app, done, start) = (Arc::new(app), Gate::new(), Instant::now());
    let fleet = Fleet::start(app.clone(), cluster);
    let front = Front::new(fleet.urls(), app.staff.token.clone());
    let stop = done.clone();
    let faults = std::thread::spawn(move || fleet.suffer(seed, fault_every, &stop));

    let write = stream::iter(0..customers).map(|number| customers::converse(&front, &world, number, seed));
    let traffic = async {
        write.buffer_unordered(at_once.try_into().unwrap()).count().await;
        done.cancel();
        let ended = tokio::task::spawn_blocking(|| faults.join().unwrap()).await.unwrap();
        (ended, verdict::wait_for_rest(&app).await)
    };
    let surroundings = async {
        tokio::join!(
            staff::review(&front, &world),
            staff::take_over(&front, &world, seed, &done),
            world.keep_reporting(&app, &front)
        )
    };
    let ((_fleet, outages), left) = tokio::select! {
        ended = traffic => ended,
        _ = surroundings => unreachable!(),
    };
    println!("seed {seed}: {} messages in {:.0?}, with {} outages", customers * MESSAGES_EACH, start.elapsed(), outages.len());
    tokio::time::sleep(Duration::from_millis(500)).await;
    world.collect_mail(&app);
    verdict::check(&app, &front, &world, customers, &outages).await;
    assert!(left.is_empty(), "work is left: {left:#?}");
}
