//! The questions that no knowledge answered, grouped by their words.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::knowledge::{add_answer, sources};
use super::setup::edit;
use super::{Actor, Error, Result};
use crate::domain::id::{GapId, WorkspaceId};
use crate::domain::role::Role;
use crate::gateway::Gateway;
use crate::store::gap::Gap;
use crate::store::{self, Conn};

const CONSIDERED: usize = 2_000;
const MOST_GROUPS: usize = 50;
const SHOWN: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct Group {
    /// That of its newest question.
    pub id: GapId,
    pub count: usize,
    /// The newest few.
    pub questions: Vec<Gap>,
    /// What a person answered to one of them.
    pub reply: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Filling {
    pub agent: String,
    pub question: String,
    pub text: String,
    #[serde(default)]
    pub internal: bool,
}

/// The largest first.
pub async fn list(gateway: &Gateway, actor: &Actor) -> Result<Vec<Group>> {
    let workspace = actor.acting_as(Role::Admin)?;
    let load = move |c: &mut Conn| {
        let mut groups = groups(store::gap::newest(c, workspace, CONSIDERED)?);
        groups.sort_by_key(|group| Reverse(group.len()));
        let mut listed = Vec::new();
        for mut questions in groups.into_iter().take(MOST_GROUPS) {
            let Some((id, count)) = questions.first().map(|gap| (gap.id, questions.len())) else { continue };
            let mut replies =
                questions.iter().take(2 * SHOWN).map(|gap| store::message::persons_reply(c, gap.conversation_id, gap.seq));
            let reply = replies.find_map(Result::transpose).transpose()?;
            questions.truncate(SHOWN);
            listed.push(Group { id, count, questions, reply });
        }
        Ok(listed)
    };
    Ok(gateway.store.read(load).await?)
}

/// Closes the group that has the question `id`, with an article.
pub async fn fill(gateway: &Arc<Gateway>, actor: &Actor, id: GapId, filling: Filling) -> Result<()> {
    let workspace = actor.workspace;
    edit(gateway, actor, Role::Admin, move |tx, setup| {
        close(tx.c, workspace, id)?;
        let Filling { agent, question, text, internal } = filling;
        add_answer(tx, workspace, sources(setup, &agent)?, &question.clone(), vec![question], &text)?.shelf.internal = internal;
        Ok(())
    })
    .await
}

pub async fn dismiss(gateway: &Arc<Gateway>, actor: &Actor, id: GapId) -> Result<()> {
    let workspace = actor.acting_as(Role::Admin)?;
    gateway.change(move |tx| close(tx.c, workspace, id)).await
}

fn close(c: &mut Conn, workspace: WorkspaceId, id: GapId) -> Result<()> {
    let group =
        groups(store::gap::newest(c, workspace, CONSIDERED)?).into_iter().find(|group| group.iter().any(|gap| gap.id == id));
    let group = group.ok_or_else(|| Error::NotFound("such gap".to_owned()))?;
    Ok(store::gap::remove(c, workspace, &Vec::from_iter(group.iter().map(|gap| gap.id)))?)
}

/// A question joins the group whose first question it shares most with, if that is over half of their terms.
fn groups(gaps: Vec<Gap>) -> Vec<Vec<Gap>> {
    let (mut groups, mut by_term) = (Vec::<(usize, Vec<Gap>)>::new(), HashMap::<String, Vec<usize>>::new());
    for gap in gaps {
        let (size, mut shared) = (gap.terms.split(' ').count(), vec![0; groups.len()]);
        for group in gap.terms.split(' ').filter_map(|term| by_term.get(term)).flatten() {
            shared.get_mut(*group).into_iter().for_each(|count| *count += 1);
        }
        let alike = groups.iter_mut().zip(shared).filter(|((other, _), shared)| shared * 4 > size + *other);
        if let Some(((_, group), _)) = alike.max_by_key(|(_, shared)| *shared) {
            group.push(gap);
        } else {
            gap.terms.split(' ').for_each(|term| by_term.entry(term.to_owned()).or_default().push(groups.len()));
            groups.push((size, vec![gap]));
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}
