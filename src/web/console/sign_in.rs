use std::time::Duration;

use maud::html;

use super::form::Form;
use super::parts::prose;
use super::visit::{Visit, redirect};
use super::{Page, cookies, layout, sso};
use crate::{actions, store};

pub(super) async fn show(visit: Visit) -> Page {
    if visit.site.oidc.is_none() && !visit.gateway.store.read(store::person::any).await? {
        let text = "Nobody has an account yet. Open the link that Sotto printed when it started, to create the first one.";
        return Ok(layout::bare(&visit.request, "Welcome", html! { p { (text) } }));
    }
    page(&visit, &Form::of([("next", visit.query("next").unwrap_or_default())])).await
}

pub(super) async fn submit(visit: Visit, form: Form) -> Page {
    let session = actions::account::sign_in(&visit.gateway, form.get("email"), form.text("password"), visit.address()).await;
    let entered = session.map(|session| visit.enter(&session, form.get("next")));
    form.conclude(entered, async |form| page(&visit, form).await).await
}

pub(super) async fn leave(visit: Visit) -> Page {
    actions::account::sign_out(&visit.gateway, &cookies::read(&visit.request, cookies::SESSION).unwrap_or_default()).await?;
    Ok(cookies::with(redirect("/sign-in"), &visit.request, cookies::SESSION, "", Duration::ZERO))
}

async fn page(visit: &Visit, form: &Form) -> Page {
    let content = html! {
        (sso::button(visit, "next", form.get("next")))
        form.stack method="post" action="/sign-in" {
            input type="hidden" name="next" value=(form.get("next"));
            (form.field("email", "Email").input("email", "username"))
            (form.field("password", "Password").input("password", "current-password"))
            (form.submit("Sign in"))
        }
        a href="/forgot" { "Forgot your password?" }
    };
    Ok(layout::bare(&visit.request, "Sign in", content))
}

pub(super) async fn forgot(visit: Visit) -> Page {
    forgot_page(&visit, &Form::default()).await
}

pub(super) async fn mail_reset(visit: Visit, form: Form) -> Page {
    if !visit.gateway.can_mail() {
        return forgot_page(&visit, &form).await;
    }
    let mailed = actions::link::mail_reset(&visit.gateway, form.get("email"), visit.address()).await;
    let notice = "If that address has an account, a link is on its way. It works for an hour";
    form.conclude(mailed.map(|()| visit.go("/sign-in", notice)), async |form| forgot_page(&visit, form).await).await
}

async fn forgot_page(visit: &Visit, form: &Form) -> Page {
    let content = html! {
        @if visit.gateway.can_mail() {
            form.stack method="post" { (form.field("email", "Email").input("email", "username")) (form.submit("Mail me a link")) }
        } @else {
            p { (prose("This gateway sends no mail. Ask whoever runs it for a link, which `sotto person reset EMAIL` prints.")) }
        }
        a href="/sign-in" { "Back to sign-in" }
    };
    Ok(layout::bare(&visit.request, "Reset your password", content))
}
