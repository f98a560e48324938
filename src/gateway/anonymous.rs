//! Limits on web chat, where anyone can be a new visitor.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use super::Tx;
use crate::domain::clock::DAY;
use crate::domain::id::ChannelId;
use crate::store::{Result, rate};

/// Counts one turn, or says how long the limit lasts.
pub(super) fn count(tx: &mut Tx<'_>, channel: ChannelId, address: IpAddr) -> Result<Option<Duration>> {
    // Signed, so that the database does not give the address away.
    let (limits, visitor) = (tx.gateway.limits, tx.gateway.signer.sign(&format!("visits {channel} {}", subscriber(address))));
    match rate::take(tx.c, &visitor, limits.web_turns_per_address, DAY, tx.now)? {
        None => rate::take(tx.c, &channel.to_string(), limits.web_turns_per_channel, DAY, tx.now),
        wait => Ok(wait),
    }
}

/// The address that limits count. One subscriber has a whole /64.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
