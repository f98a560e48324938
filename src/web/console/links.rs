//! The pages behind one-time links. Opening one changes nothing, since mail scanners open them too.

use maud::{Html, html};

use super::form::Form;
use super::visit::{Visit, redirect};
use super::{Page, layout, sso};
use crate::actions::link::{self as action, Newcomer};
use crate::domain::person::{LEAST_PASSWORD_CHARACTERS, Purpose};
use crate::store;
use crate::store::link::Link;

pub(super) async fn show(visit: Visit) -> Page {
    page(&visit, &action::find(&visit.gateway, &visit.key("secret")).await?, &Form::default()).await
}

pub(super) async fn submit(visit: Visit, form: Form) -> Page {
    let (gateway, link) = (&visit.gateway, action::find(&visit.gateway, &visit.key("secret")).await?);
    let newcomer = Newcomer { name: form.text("name"), password: form.text("password") };
    let home = link.workspace_id.and_then(|id| gateway.catalog.get(id)).map(|it| format!("/app/{}", it.slug)).unwrap_or_default();
    let enter = |session| visit.enter(&session, &home);
    let result = match (link.purpose, &visit.signed_in) {
        (Purpose::FirstOwner, _) => {
            let company = needs_workspace(&visit).then(|| form.get("company"));
            action::become_first_owner(gateway, link.clone(), form.get("email"), newcomer, company).await.map(enter)
        }
        (Purpose::Invitation, Some(me)) if me.person.email == link.email => {
            action::join(gateway, link.clone(), me).await.map(|()| redirect(&home))
        }
        (Purpose::Invitation, _) => action::join_as_new(gateway, link.clone(), newcomer).await.map(enter),
        (Purpose::Reset, _) => action::reset(gateway, link.clone(), newcomer.password).await.map(enter),
    };
    form.conclude(result, async |form| page(&visit, &link, form).await).await
}

fn needs_workspace(visit: &Visit) -> bool {
    visit.gateway.catalog.all().iter().all(|workspace| workspace.is_sample)
}

async fn page(visit: &Visit, link: &Link, form: &Form) -> Page {
    let (title, content) = match link.purpose {
        Purpose::FirstOwner => ("Create your account".to_owned(), first_owner(visit, form)),
        Purpose::Reset => (
            "Choose a new password".to_owned(),
            html! {
                form.stack method="post" { (known_address(link)) (new_password(form, "New password")) (form.submit("Set password")) }
            },
        ),
        Purpose::Invitation => {
            let (email, workspace) = (link.email.clone(), link.workspace_id.and_then(|id| visit.gateway.catalog.get(id)));
            let has_account = visit.gateway.store.read(move |c| store::person::with_email(c, &email)).await?.is_some();
            (format!("Join {}", workspace.as_ref().map_or("Sotto", |it| &it.name)), invitation(visit, link, form, has_account))
        }
    };
    Ok(layout::bare(&visit.request, &title, content))
}

fn first_owner(visit: &Visit, form: &Form) -> Html {
    html! {
        p.muted { "You will be the owner, and can invite others later." }
        form.stack method="post" {
            (form.field("name", "Your name").input("text", "name"))
            (form.field("email", "Email").input("email", "username"))
            (new_password(form, "Password"))
            @if needs_workspace(visit) { (form.field("company", "Company").input("text", "organization").help("It names your workspace.")) }
            (form.submit("Create account"))
        }
    }
}

fn invitation(visit: &Visit, link: &Link, form: &Form, has_account: bool) -> Html {
    html! {
        p.muted { "You are invited as " (link.role) "." }
        @if visit.signed_in.as_ref().is_some_and(|me| me.person.email == link.email) {
            form.stack method="post" { (form.submit("Join")) }
        } @else if has_account {
            (form.alert())
            a.button.primary href={ "/sign-in?next=" (visit.request.path()) } { "Sign in as " (link.email) }
        } @else {
            (sso::button(visit, "invitation", &visit.key("secret")))
            form.stack method="post" {
                (known_address(link))
                (form.field("name", "Your name").input("text", "name"))
                (new_password(form, "Password"))
                (form.submit("Join"))
            }
        }
    }
}

/// A password manager files the password under it.
fn known_address(link: &Link) -> Html {
    html! { div.field { label for="known" { "Email" } input #known value=(link.email) autocomplete="username" readonly; } }
}

pub fn new_password(form: &Form, label: &str) -> Html {
    let help = format!("At least {LEAST_PASSWORD_CHARACTERS} characters.");
    html! { (form.field("password", label).input("password", "new-password").help(&help)) }
}
