//! What must hold afterwards, judged by what customers, specialists and the shop got.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use super::customers::{Front, MESSAGES_EACH, channel_of};
use super::world::{NOTE, World, mentioned};
use crate::support::prelude::*;
use crate::support::rows::query;

/// A slow platform holds a send for up to 5 s.
const ON_THE_WIRE: Duration = Duration::from_secs(6);

/// Returns what is left after a minute.
pub async fn wait_for_rest(app: &TestApp) -> Vec<String> {
    let work = "SELECT status || ': ' || (SELECT string_agg(author || ' ' || text, ' | ' ORDER BY seq) FROM messages WHERE conversation_id = id) AS text
        FROM conversations WHERE due_at IS NOT NULL OR status = 'with_person'
        UNION ALL SELECT body FROM outbox WHERE delivery = 'queued'
        UNION ALL SELECT body FROM reviews WHERE is_open OR body::json ->> 'state' IN ('approved', 'running')";
    let end = Instant::now() + Duration::from_mins(1);
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let left = query(&app.home.database(), work).await;
        if left.is_empty() || Instant::now() > end {
            return left;
        }
    }
}

pub async fn check(app: &TestApp, front: &Front, world: &World, customers: u64, outages: &[Range<Instant>]) {
    let mut record = std::mem::take(&mut *world.record.lock());
    for (customer, token) in &record.visitors {
        let (_, history) =
            front.insist(|client, url| client.get(format!("{url}/chat/acme/web/messages")).bearer_auth(token)).await;
        let replies = history["items"].as_array().unwrap().iter().filter(|item| item["from"] == "support");
        record
            .replies
            .insert(*customer, replies.map(|item| (Instant::now(), item["text"].as_str().unwrap().to_owned())).collect());
    }
    let refunded: HashSet<_> = record.refunds.iter().map(|(customer, _)| *customer).collect();
    let (mut faults, mut counts) = (Vec::new(), BTreeMap::new());
    for customer in 0..customers {
        let (channel, replies) = (channel_of(customer), record.replies.remove(&customer).unwrap_or_default());
        let mut fault = |is_so: bool, what: &str| faults.extend(is_so.then(|| format!("{what}, on {channel}: {replies:?}")));
        let mut count = |what: String| *counts.entry(what).or_insert(0) += 1;
        let (mut answered, mut sent_at, mut fell_back) = (BTreeSet::new(), HashMap::new(), false);
        for (at, text) in &replies {
            let names = mentioned(text);
            fault(text.contains(NOTE) || names.iter().any(|(owner, _)| *owner != customer), "a leak");
            if text.contains(FALLBACK) {
                fell_back = true;
                count("fallback replies".to_owned());
            } else if let Some(before) = sent_at.insert(text, *at) {
                let was_cut_off =
                    outages.iter().any(|outage| (outage.start - ON_THE_WIRE..outage.end + ON_THE_WIRE).contains(&before));
                fault(!was_cut_off || !["telegram", "email"].contains(&channel), "a repeat");
                count(format!("repeats on {channel}"));
            } else {
                fault(!names.is_sorted() || names.last() < answered.last(), "out of order");
                let has_other_cause = refunded.contains(&customer) || record.taken_over.contains(&customer);
                fault(names.last() == answered.last() && !has_other_cause, "answered twice");
                answered.extend(names);
                count("replies".to_owned());
            }
        }
        let ends_in_fallback = fell_back && replies.last().is_some_and(|(_, text)| text.contains(FALLBACK));
        fault(answered.len() != usize::try_from(MESSAGES_EACH).unwrap() && !ends_in_fallback, "unanswered");
        fault(record.consultations.get(&customer).is_some_and(|asked| asked.len() > 5), "over five consultations");
    }
    let most = record.consultations.values().map(HashSet::len).max();
    let unconfirmed =
        query(&app.home.database(), "SELECT delivery AS text FROM outbox WHERE delivery = 'unconfirmed'").await.len();
    println!("{counts:?}, {unconfirmed} unconfirmed, {} refunds, {} take-overs", record.refunds.len(), record.taken_over.len());
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(8)]);
    assert_eq!((refunded.len(), record.refunds.len(), most), (refunded.len().max(1), refunded.len(), Some(5)));
}
