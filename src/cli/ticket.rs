//! Tickets on the command line.

use clap::{Args, Subcommand};

use super::storage::Common;
use crate::actions::room::{self, Saying};
use crate::actions::ticket::list::{self, TicketFilter};
use crate::actions::ticket::{self as action, NewTicket, TicketChange};
use crate::actions::{self, Actor};
use crate::domain::ticket::{Assignee, Ticket, TicketStatus};

const COMMENTS: usize = 200;

#[derive(Args)]
pub(super) struct Tickets {
    #[command(subcommand)]
    deed: Deed,
}

#[derive(Subcommand)]
enum Deed {
    /// Print the newest tickets
    List {
        /// Words of the title or the description
        search: Option<String>,
        #[arg(long, default_value_t = 50)]
        limit: u16,
        #[command(flatten)]
        fields: Fields,
    },
    /// Open a ticket, and print it
    Open {
        title: String,
        #[arg(long, default_value = "")]
        description: String,
        #[arg(long, value_name = "KEY")]
        parent: Option<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Print a ticket, with its comments and its trail
    Show {
        key: String,
        #[command(flatten)]
        place: Place,
    },
    /// Change a ticket
    Set {
        key: String,
        #[arg(long)]
        title: Option<String>,
        #[arg(long)]
        description: Option<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Comment on a ticket
    Comment {
        key: String,
        text: String,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(Args)]
struct Fields {
    #[arg(long)]
    team: Option<String>,
    /// backlog, todo, in_progress, done or cancelled
    #[arg(long)]
    status: Option<TicketStatus>,
    /// team:NAME, agent:NAME, a person's id, or nobody
    #[arg(long)]
    assignee: Option<Assignee>,
    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
struct Place {
    #[arg(long, value_name = "SLUG")]
    workspace: String,
    #[command(flatten)]
    common: Common,
}

impl Tickets {
    pub async fn run(self) -> anyhow::Result<String> {
        let (Deed::Show { place, .. }
        | Deed::Comment { place, .. }
        | Deed::List { fields: Fields { place, .. }, .. }
        | Deed::Open { fields: Fields { place, .. }, .. }
        | Deed::Set { fields: Fields { place, .. }, .. }) = &self.deed;
        let gateway = &place.common.open_existing().await?;
        let actor = &Actor::operator(gateway, &place.workspace).await?;
        let (setup, staff) = (&action::workspace(gateway, actor)?.setup, actions::staffing::staff(gateway, actor).await?);
        let line = |it: &Ticket| {
            format!("{}\t{}\t{}\t{}\n", it.key(setup), it.status, setup.assignee_name(&staff, &it.assignee), it.title)
        };
        Ok(match self.deed {
            Deed::List { search: q, limit, fields: Fields { team, status, assignee, .. } } => {
                list::newest(gateway, actor, TicketFilter { q, team, status, assignee }, None, limit.into())
                    .await?
                    .tickets
                    .iter()
                    .map(line)
                    .collect()
            }
            Deed::Open { title, description, parent, fields: Fields { team, status, assignee, .. } } => {
                let new = NewTicket {
                    title,
                    description,
                    team,
                    status: status.unwrap_or_default(),
                    assignee,
                    parent,
                    conversation: None,
                };
                line(&action::open(gateway, actor, new).await?)
            }
            Deed::Set { key, title, description, fields: Fields { team, status, assignee, .. } } => {
                line(&action::change(gateway, actor, &key, TicketChange { title, description, team, status, assignee }).await?)
            }
            Deed::Comment { key, text, .. } => {
                room::say(gateway, actor, &key, Saying { text, ..Saying::default() }).await.map(|_| String::new())?
            }
            Deed::Show { key, .. } => {
                let ticket = action::find(gateway, actor, &key).await?;
                let posts = room::recent(gateway, &room::visit(gateway, actor, &key).await?, None, None, COMMENTS).await?;
                let posts = String::from_iter(posts.iter().map(|it| format!("\n{}: {}\n", it.extras.name, it.message.text)));
                format!("{}{}\n{posts}", line(&ticket), [ticket.description.as_str(), &ticket.pointed].join("\n").trim())
            }
        })
    }
}
