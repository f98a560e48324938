//! What an agent is told of its room.

use serde_json::Value;

use crate::domain::message::{Author, Message};
use crate::domain::room::floor::{Cue, Floor};
use crate::domain::room::post::Post;
use crate::domain::room::venue::{Speaker, Venue};
use crate::domain::room::{ASSISTANT, RoomKey};
use crate::gateway::Tx;
use crate::knowledge::manual;
use crate::runtime::Case;
use crate::store::room::Room;
use crate::store::{self, Result};

const OVERHEARD: usize = 30;

pub(super) fn fill(tx: &mut Tx<'_>, case: &mut Case, room: &Room, venue: &Venue, cue: &Cue) -> Result<()> {
    let (id, workspace) = (room.conversation.id, tx.workspace(&room.conversation)?);
    let posts = store::room::recent(tx.c, id, cue.thread, None, OVERHEARD)?.into_iter();
    // A person's later message is for whoever it starts.
    let is_context = |Post { message, extras, .. }: &Post| match message.author {
        Author::Person => message.seq < cue.seq,
        Author::Agent => extras.work != cue.work,
        _ => message.seq < cue.seq,
    };
    let overheard = posts.filter(|post| is_context(post) && post.message.seq != cue.seq).map(|post| heard(post, &cue.agent));
    case.history.splice(0..0, overheard);
    (case.limits, case.powers) = (Some(venue.limits), tx.gateway.powers.offer(&workspace.setup, venue, cue));

    let (hours, asker) = (&workspace.setup.inbox.hours, store::room::post(tx.c, id, cue.seq)?.map(|post| post.extras.name));
    case.local_time = Some(format!("{} ({})", hours.zoned(tx.now).strftime("%A, %-d %B %Y, %H:%M"), hours.time_zone));
    case.setting.extend(asker.map(|name| format!("The request is from {}.", Value::from(name))));
    match &venue.key {
        RoomKey::Team(_) => case.setting.extend([roster(venue, &cue.agent), board(&room.floor)].into_iter().flatten()),
        RoomKey::Agent(agent) => {
            let teams = workspace.setup.teams_of(agent).map(|(key, _)| workspace.setup.team_name(key));
            case.setting.extend(teams.map(|team| format!("Write @{team} only if that team's chat should get your reply too.")));
        }
        RoomKey::Assistant(_) => {}
        RoomKey::Ticket(_) => {
            let ticket = store::ticket::find(tx.c, workspace.id, id)?.ok_or(diesel::NotFound)?;
            case.setting.extend(super::brief::of_ticket(tx.c, &workspace.setup, &ticket, cue)?);
        }
    }
    if cue.agent == ASSISTANT {
        let question = Vec::from_iter(case.unanswered.iter().map(|it| it.text.as_str())).join("\n");
        case.setting.extend(manual::search(&question, 3).into_iter().map(|passage| format!("From Sotto's docs: {passage}")));
    }
    Ok(())
}

/// Its own words are its replies, and everyone else's are quoted under their names.
fn heard(Post { message, extras, .. }: Post, agent: &str) -> Message {
    if message.author == Author::Agent && message.author_id.as_deref() == Some(agent) {
        return message;
    }
    Message { author: Author::Contact, text: format!("{}: {}", extras.name, Value::from(message.text.as_str())), ..message }
}

pub(super) fn roster(venue: &Venue, agent: &str) -> Option<String> {
    let describe = |it: &Speaker| {
        let line = it.reports_to.as_ref().map_or("leads the team".to_owned(), |above| format!("reports to {above}"));
        format!("{} ({})", it.name, Vec::from_iter(it.title.iter().chain([&line]).chain(&it.hint).cloned()).join("; "))
    };
    let others =
        venue.members.iter().filter(|it| it.agent != agent && it.absence.is_none()).map(|it| format!("\n@{}", describe(it)));
    let others = Some(String::from_iter(others)).filter(|others| !others.is_empty() && venue.handoffs > 0);
    let how = others.map(|others| format!(" To hand work on, write a member's name with @, and what you need. That starts them, so otherwise leave the @ out.{others}"));
    Some(format!("You are {} in the team {}.{}", describe(venue.member(agent)?), venue.title, how.unwrap_or_default()))
}

fn board(floor: &Floor) -> Option<String> {
    let items = String::from_iter(
        floor.board.iter().map(|it| format!("\n[{}] {}", if it.done { 'x' } else { ' ' }, Value::from(it.text.as_str()))),
    );
    (!items.is_empty()).then(|| format!("The team's board:{items}"))
}
