//! What both databases must do alike.

use futures_util::future::join_all;
use sotto::domain::clock::Clock;
use sotto::domain::conversation::Conversation;
use sotto::domain::id::{NodeId, WorkspaceId};
use sotto::store::node::Claim;
use sotto::store::workspace::Workspace;
use sotto::store::{self, Conn, Error, Store};

use crate::support::prelude::*;

fn add_workspace(c: &mut Conn, slug: &str) -> store::Result<WorkspaceId> {
    let (id, revision) = (WorkspaceId::generate(), store::workspace::next_revision(c)?);
    store::workspace::save(c, &Workspace { id, slug: slug.to_owned(), name: slug.to_owned(), revision, sample_revision: None })?;
    Ok(id)
}

async fn open(home: &Home) -> Store {
    let store = Store::open(home.database()).await.unwrap();
    let vault = sotto::domain::vault::Vault::new(&("A".repeat(43) + "=")).unwrap();
    store.write(move |c| store::installation::open_keys(c, &vault)).await.unwrap();
    store
}

#[tokio::test]
async fn a_job_that_fails_or_panics_is_undone_and_its_neighbours_are_kept() {
    let home = Home::new().await;
    let store = open(&home).await;
    let job = |number: u32| {
        store.write(move |c| {
            add_workspace(c, &format!("w{number:02}"))?;
            assert!(number != 7, "a job's own fault");
            if number % 2 == 1 { Err(Error::Unavailable("changed its mind".to_owned())) } else { Ok(()) }
        })
    };
    let results = join_all((0..60).map(job)).await;
    assert!((0..).zip(results).all(|(number, result)| result.is_ok() == (number % 2 == 0)));

    let mut kept: Vec<_> = open(&home).await.read(store::workspace::all).await.unwrap().into_iter().map(|row| row.slug).collect();
    kept.sort();
    assert_eq!(kept, (0..60).step_by(2).map(|number| format!("w{number:02}")).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_locked_conversation_loses_no_update_and_stays_in_its_workspace() {
    let home = Home::new().await;
    let store = open(&home).await;
    let (ours, theirs) = store.write(|c| Ok((add_workspace(c, "ours")?, add_workspace(c, "theirs")?))).await.unwrap();
    let conversation = Conversation::open(ours, None, 1, Clock::default().now());
    let id = conversation.id;
    store.write(move |c| store::conversation::insert(c, &conversation)).await.unwrap();
    let count = move |c: &mut Conn| {
        let mut conversation = store::conversation::lock(c, ours, id)?.unwrap();
        conversation.next_seq();
        store::conversation::save(c, &conversation)
    };
    assert!(join_all((0..100).map(|_| store.write(count))).await.iter().all(Result::is_ok));
    assert_eq!(store.read(move |c| store::conversation::find(c, ours, id)).await.unwrap().unwrap().last_seq, 100);
    assert!(store.read(move |c| store::conversation::find(c, theirs, id)).await.unwrap().is_none());
}

#[tokio::test]
async fn releasing_a_claim_raises_the_fence_and_an_old_fence_releases_nothing() {
    let home = Home::new().await;
    let store = open(&home).await;
    let check = |c: &mut Conn| {
        let (workspace, node, now) = (add_workspace(c, "ours")?, NodeId::generate(), Clock::default().now());
        let mut conversation = Conversation::open(workspace, None, 1, now);
        conversation.contact_wrote(now);
        conversation.claim(Some(node));
        conversation.is_test = false;
        store::conversation::insert(c, &conversation)?;
        let claim = |fence| Claim::Turn { conversation: conversation.id, fence };
        store::node::release(c, claim(conversation.fence - 1))?;
        let held = store::node::claims(c)?.len();
        store::node::release(c, claim(conversation.fence))?;
        let after = store::conversation::find(c, workspace, conversation.id)?.unwrap();
        Ok((held, after.node, after.fence > conversation.fence))
    };
    assert_eq!(store.write(check).await.unwrap(), (1, None, true));
}

#[tokio::test]
async fn several_programs_may_meet_a_new_database_together() {
    let home = Home::new().await;
    let opened = join_all((0..3).map(|_| Store::open(home.database()))).await;
    assert_eq!(opened.iter().filter_map(|store| store.as_ref().err().map(ToString::to_string)).collect::<Vec<_>>(), [""; 0]);
}
