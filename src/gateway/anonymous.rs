//! Limits on web chat, where anyone can be a new visitor. Each node counts in its own memory.

use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::domain::id::ChannelId;
use crate::domain::limits::TrafficLimits;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Anonymous {
    by_address: DefaultKeyedRateLimiter<(ChannelId, IpAddr)>,
    by_channel: DefaultKeyedRateLimiter<ChannelId>,
}

impl Anonymous {
    pub fn new(limits: &TrafficLimits) -> Self {
        Self { by_address: per_day(limits.web_turns_per_address), by_channel: per_day(limits.web_turns_per_channel) }
    }

    /// Counts one turn, or says how long the limit lasts.
    pub fn count(&self, channel: ChannelId, address: IpAddr) -> Option<Duration> {
        wait(&self.by_address, &(channel, subscriber(address))).or_else(|| wait(&self.by_channel, &channel))
    }

    pub fn forget_idle(&self) {
        self.by_address.retain_recent();
    }
}

/// The address that limits count. One subscriber has a whole /64.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

fn per_day<K: Hash + Eq + Clone>(most: NonZeroU32) -> DefaultKeyedRateLimiter<K> {
    RateLimiter::keyed(Quota::with_period(DAY / most.get()).unwrap_or(Quota::per_second(most)).allow_burst(most))
}

fn wait<K: Hash + Eq + Clone>(limiter: &DefaultKeyedRateLimiter<K>, key: &K) -> Option<Duration> {
    limiter.check_key(key).err().map(|refusal| refusal.wait_time_from(limiter.clock().now()))
}
