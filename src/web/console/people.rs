use maud::{Html, html};
use strum::VariantArray;

use super::Page;
use super::form::Form;
use super::parts::{alert, avatar, badge, capital, confirm, copyable, heading, post_button};
use super::visit::Desk;
use crate::actions::people as action;
use crate::domain::role::Role;
use crate::store::person::Person;

pub(super) async fn show(desk: Desk) -> Page {
    page(&desk, &Form::default()).await
}

pub(super) async fn invite(desk: Desk, form: Form) -> Page {
    match async {
        action::invite(
            &desk.gateway,
            &desk.actor,
            form.get("email"),
            form.parse("role")?,
            Some(form.get("team")).filter(|it| !it.is_empty()),
        )
        .await
    }
    .await
    {
        Ok(path) => desk.reveal(&path),
        Err(error) => form.conclude(Err(error), async |form| page(&desk, form).await).await,
    }
}

pub(super) async fn set_role(desk: Desk, form: Form) -> Page {
    let (id, role) = (desk.id()?, form.parse("role")?);
    let changed = action::set_role(&desk.gateway, &desk.actor, id, Some(role)).await;
    let is_shut_out = changed.is_ok() && id == desk.me()?.person.id && role < Role::Admin;
    desk.report(changed, &desk.url(if is_shut_out { "" } else { "people" }), "The role is changed")
}

pub(super) async fn remove(desk: Desk) -> Page {
    let removed = action::set_role(&desk.gateway, &desk.actor, desk.id()?, None).await;
    let has_left = removed.is_ok() && desk.me()?.person.id == desk.id()?;
    desk.report(removed, &if has_left { "/".to_owned() } else { desk.url("people") }, "The person is removed")
}

pub(super) async fn withdraw(desk: Desk) -> Page {
    desk.report(
        action::withdraw(&desk.gateway, &desk.actor, desk.id()?).await,
        &desk.url("people"),
        "The invitation is withdrawn",
    )
}

/// Those that the person may give.
pub fn roles(desk: &Desk) -> impl Iterator<Item = (String, String)> {
    Role::VARIANTS.iter().filter(|role| desk.actor.is(**role)).map(|role| (role.to_string(), capital(role.into())))
}

async fn page(desk: &Desk, form: &Form) -> Page {
    let (members, invitations) =
        (action::members(&desk.gateway, &desk.actor).await?, action::invitations(&desk.gateway, &desk.actor).await?);
    let owners = members.iter().filter(|(_, role)| *role == Role::Owner).count();
    let content = html! {
        (heading("People", "Who can sign in to this workspace.", ""))
        @if let Some(path) = desk.revealed() {
            section.card.stack {
                (alert("good", if desk.gateway.can_mail() { "The invitation is on its way by mail." } else { "The invitation is ready. Send them this link." }))
                (copyable("It works once, within 7 days", &desk.link_to(&path)))
            }
        }
        div.split {
            ul.card.rows {
                @for (person, role) in &members { (member(desk, person, *role, *role == Role::Owner && owners == 1)) }
                @for link in &invitations {
                    li {
                        (avatar(&link.email))
                        div.grow { strong { (link.email) } p.muted { "Invited as " (link.role) } }
                        @if desk.actor.is(link.role) { (post_button(&desk.url(format!("invitations/{}/withdraw", link.id)), "Withdraw")) }
                    }
                }
            }
            form.card.stack method="post" action=(desk.url("people")) {
                h2 { "Invite a person" }
                (form.field("email", "Email").input("email", "off"))
                (form.field("role", "Role").choices(roles(desk)).help("An agent answers customers. An admin builds, approves and tests. An owner also sets prices and the cap."))
                @if desk.setup().open_teams().nth(1).is_some() {
                    (form.field("team", "Team").choices([("", "The default team")].into_iter().chain(super::tickets::teams(desk))))
                }
                (form.submit("Invite"))
            }
        }
    };
    desk.page("People", content)
}

fn member(desk: &Desk, person: &Person, role: Role, is_last_owner: bool) -> Html {
    let url = desk.url(format!("people/{}", person.id));
    html! {
        li {
            (avatar(&person.name))
            div.grow { strong { (person.name) } p.muted { (person.email) } }
            @if desk.actor.is(role) && !is_last_owner {
                div.actions {
                    form.actions method="post" action={ (url) "/role" } {
                        select name="role" aria-label={ "Role of " (person.name) } { (Form::of([("role", role)]).options("role", roles(desk))) }
                        button { "Save" }
                    }
                    (confirm(&format!("{url}/remove"), "Remove", &format!("Remove {}?", person.name), "The tokens and invitations that they made stop working."))
                }
            } @else { (badge("plain", if is_last_owner { "The only owner" } else { "Owner" })) }
        }
    }
}
