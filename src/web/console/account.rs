use std::time::Duration;

use maud::html;

use super::form::Form;
use super::links::new_password;
use super::parts::{badge, post_button};
use super::visit::Visit;
use super::{Page, cookies, layout};
use crate::actions;
use crate::actions::account::SESSION_TIME;

const YEAR: Duration = Duration::from_hours(365 * 24);
const THEMES: [(&str, &str); 3] = [("system", "As the system"), ("light", "Light"), ("dark", "Dark")];

pub(super) async fn show(visit: Visit) -> Page {
    page(&visit, &Form::default()).await
}

pub(super) async fn save(visit: Visit, form: Form) -> Page {
    let renamed = actions::account::rename(&visit.gateway, visit.me()?, form.get("name")).await;
    let theme = THEMES.iter().map(|(theme, _)| *theme).find(|theme| *theme == form.get("theme")).unwrap_or_default();
    let response = cookies::with(visit.report(renamed, "/account", "Saved")?, &visit.request, cookies::THEME, theme, YEAR);
    Ok(cookies::with(response, &visit.request, cookies::KEYS, if form.is_on("keys") { "on" } else { "off" }, YEAR))
}

pub(super) async fn change_password(visit: Visit, form: Form) -> Page {
    let (current, new) = (form.text("current"), form.text("password"));
    let session = actions::account::change_password(&visit.gateway, visit.me()?, current, new, visit.address()).await;
    let done = session.map(|session| {
        let response = visit.go("/account", "Your password is changed, and you are signed out everywhere else");
        cookies::with(response, &visit.request, cookies::SESSION, &session.0, SESSION_TIME)
    });
    form.conclude(done, async |form| page(&visit, form).await).await
}

async fn page(visit: &Visit, form: &Form) -> Page {
    let (person, cookie) = (&visit.me()?.person, |name| cookies::read(&visit.request, name).unwrap_or_default());
    let keys = (cookie(cookies::KEYS) != "off").to_string();
    let own = Form::of([("name", &person.name), ("theme", &cookie(cookies::THEME)), ("keys", &keys)]);
    let content = html! {
        p.muted { (person.email) }
        form.stack method="post" action="/account" {
            (own.field("name", "Your name").input("text", "name"))
            (own.field("theme", "Theme").choices(THEMES))
            (own.field("keys", "Single-key shortcuts").switch().help("Such as `g` then `t` for Teams. `?` lists them."))
            (own.submit("Save"))
        }
        @if person.password.is_some() {
            details.stack open[form.has_error()] {
                summary { "Change password" }
                form.stack method="post" action="/account/password" {
                    (form.field("current", "Current password").input("password", "current-password"))
                    (new_password(form, "New password"))
                    (form.submit("Change password"))
                }
            }
        }
        @if visit.site.oidc.is_some() {
            @if person.subject.is_some() { p { (badge("good", "Single sign-on is connected")) } }
            @else { a.button href="/oidc/start?connect" { "Connect single sign-on" } }
        }
        hr;
        div.spread { a href="/" { "Back to the console" } (post_button("/sign-out", "Sign out")) }
    };
    Ok(layout::bare(&visit.request, "Account", content))
}
