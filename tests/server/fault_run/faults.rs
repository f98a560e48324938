//! The nodes and their database, and what befalls them.

use std::ops::Range;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::cluster::Cluster;
use crate::support::free_port;
use crate::support::home::Process;
use crate::support::prelude::*;

const SETTINGS: [(&str, &str); 5] = [
    ("SOTTO_ALLOW_NETWORKS", "127.0.0.1"),
    ("SOTTO_WEB_TURNS_PER_ADDRESS", "10000000"),
    ("SOTTO_WEB_TURNS_PER_CHANNEL", "10000000"),
    ("SOTTO_MAILS_PER_CONTACT", "30"),
    ("SOTTO_LOG", "error,sotto::web::error=off"),
];

pub struct Fleet {
    nodes: Vec<Process>,
    app: Arc<TestApp>,
    cluster: Cluster,
}

fn node(app: &TestApp, address: &str) -> Process {
    app.home.serve(&[&SETTINGS[..], &[("SOTTO_LISTEN", address)]].concat(), false)
}

impl Fleet {
    pub fn start(app: Arc<TestApp>, cluster: Cluster) -> Self {
        Self { nodes: (0..3).map(|_| node(&app, &format!("127.0.0.1:{}", free_port()))).collect(), app, cluster }
    }

    pub fn urls(&self) -> Vec<String> {
        self.nodes.iter().map(|node| node.url.clone()).collect()
    }

    /// One fault at a time. With no pause between them there are none, and it prints each node's memory instead.
    pub fn suffer(mut self, seed: u64, pause_ms: u64, stop: &Gate) -> (Self, Vec<Range<Instant>>) {
        let (mut random, mut outages, mut report_at) = (fastrand::Rng::with_seed(seed), Vec::new(), Instant::now());
        while !stop.is_cancelled() {
            sleep(Duration::from_millis(random.u64(100..2 * pause_ms + 200)));
            if pause_ms > 0 {
                let start = Instant::now();
                self.one_fault(&mut random);
                outages.push(start..Instant::now());
            } else if Instant::now() >= report_at {
                println!("{:?}", Vec::from_iter(self.nodes.iter().map(resident_memory)));
                report_at += Duration::from_mins(1);
            }
        }
        (self, outages)
    }

    fn one_fault(&mut self, random: &mut fastrand::Rng) {
        let (victim, kind) = (&mut self.nodes[random.usize(..3)], random.u8(..10));
        match kind {
            0..6 => {
                victim.signal(if kind == 0 { "TERM" } else { "KILL" });
                assert_eq!(victim.child.wait().unwrap().success(), kind == 0);
                sleep(Duration::from_millis(random.u64(..1_000)));
                *victim = node(&self.app, victim.url.trim_start_matches("http://"));
            }
            6..8 => {
                victim.signal("STOP");
                // Often for longer than it takes the others to miss it.
                sleep(Duration::from_millis(random.u64(1_000..15_000)));
                victim.signal("CONT");
            }
            _ => {
                self.cluster.crash();
                sleep(Duration::from_millis(random.u64(..3_000)));
                self.cluster.start();
            }
        }
    }
}

fn resident_memory(node: &Process) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", node.child.id())).unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().trim().to_owned()
}
